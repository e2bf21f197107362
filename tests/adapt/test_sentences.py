import pytest
from hypothesis import given
from hypothesis import strategies as st

from clir.text.sentences import split_sentences
from clir.text.tokenizer import tokenize, tokenize_surface
from clir.translate.adapt.detokenize import detokenize
from clir.translate.adapt.recase import Recaser, train_recaser
from clir.translate.adapt.sentences import SentenceTranslator
from clir.translate.trained import translator_of
from clir.translate.vocabulary import Vocabulary


@pytest.mark.parametrize(
    ("language", "sentences"),
    [
        ("en", ["Dr. J. Smith gave 2.5 mg, e.g. Aspirin.", "Why?", '"It helps."', "Good."]),
        ("en", ["They lack vitamin D.", "E. coli grew (see Fig. 2).", "25 patients died."]),
        ("de", ["Am 3. Mai kam z. B. Prof. Müller.", "Übelkeit trat auf!"]),
        ("es", ["Tiene fiebre.", "¿Qué hago?"]),
    ],
)
def test_splitting(language, sentences):
    assert split_sentences(" ".join(sentences), language) == sentences


@given(st.text("Aa1.!? \n\"'"))
def test_splitting_loses_nothing(text):
    assert "".join("".join(split_sentences(text, "en")).split()) == "".join(text.split())


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", 'Crohn\'s disease (5-10%), e.g. in "long-term" use: 2.5 mg/kg...'),
        ("en", "At 8:30 - not later - take 5 mg [twice]."),
        ("fr", "Qu'est-ce que l'eau ? Elle a « guéri » 5 % des cas."),
        ("de", "Der „Vitamin-D-Mangel“ traf 2,5 % der Kinder."),
        ("es", "¿Tiene fiebre? ¡Sí!"),
    ],
)
def test_detokenising_undoes_tokenising(language, text):
    assert detokenize(tokenize_surface(text), language) == text


def test_the_recaser_learns_capitals_and_hyphens_from_context():
    lines = [
        "The long-term HIV risk in the United States.",
        "United by a long illness in all states.",
    ]
    lines = [*lines, "A term for states united at low pH."] * 2
    vocabulary = Vocabulary.of(tokenize(" ".join(lines)))
    recaser = Recaser(vocabulary, train_recaser(lines, vocabulary, "en"))
    for text in ("the long-term HIV risk", "a long illness at low pH", "in the United States"):
        assert detokenize(recaser.recase(tokenize(text), []), "en") == text
    copied = recaser.recase(tokenize("the brca1 gen"), tokenize_surface("Das BRCA1-Gen"))
    assert detokenize(copied, "en") == "the BRCA1-Gen"


def test_text_is_split_translated_recased_and_joined(build):
    translator = SentenceTranslator(
        translator_of(build('parallel = "general.tsv"'), weights="sentence")
    )
    text = "Das Meer ist blau. Der Krebs hat Scheren.\n\nWir fahren an das Meer."
    expected = "The sea is blue. The crab has claws.\n\nWe drive to the sea."
    assert translator.translate_text(text) == expected
    (sentence,) = translator.translate("Der Strand ist lang.", 3)
    assert sentence.tokens == ("der", "strand", "ist", "lang", ".")
    assert sentence.hypotheses[0].tokens == ("The", "beach", "is", "long", ".")
    assert len({finished.text for finished in sentence.hypotheses}) == 3


def test_german_nouns_get_their_capitals(build):
    head = 'kind = "translator"\nsource = "en"\ntarget = "de"\nreverse = true\n'
    system = build('parallel = "general.tsv"', head=head)
    translator = SentenceTranslator(translator_of(system, weights="sentence"))
    assert translator.translate_text("The crab has claws.") == "Der Krebs hat Scheren."
