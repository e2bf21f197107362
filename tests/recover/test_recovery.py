from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from clir.errors import InputError
from clir.text.tokenizer import tokenize
from clir.translate.recover import targets
from clir.translate.recover.recovery import Recovery
from clir.translate.train import train_translator
from clir.translate.trained import translator_of

ROOT = Path(__file__).parents[2]
EXTRA_PAIRS = [
    *[("größer als das Herz", "bigger than the heart"), ("als Kind", "as a child")] * 6,
    *[("als", "as"), ("als", "than"), ("Übelkeit", "nausea")] * 3,
    *[("Säge", "saw"), ("Sage", "legend")] * 3,
    ("Uebelkeit", "Uebelkeit"),
    ("Zöliakie", "Zöliakie"),
    ("Zöliakie", "sprue"),
    ("Kamille", "camomile"),
    *[("Kamillen", "camomile"), ("Kamillen", "chamomile")] * 3,
    ("Leinsamen", "flax seed"),
    ("Linse", "lens"),
    ("Linse", "lentil"),
]
COLLECTION = """als breast cancer chamomile flaxseed headache ibuprofen kidney lentils
    migraine nausea osteoporosis pain sprue stone stones treatment"""


def collection_of(text):
    words = sorted(text.split())
    return lambda: (words, np.full(len(words), 20))


def train(folder, language, pairs):
    text = folder / "text.tsv"
    text.write_text("".join(f"{source}\t{target}\n" for source, target in pairs), "utf-8")
    return train_translator(language, "en", [text], folder / "system")


def sample(language):
    lines = (ROOT / "translate" / f"sample.{language}-en.tsv").read_text("utf-8").splitlines()
    return [tuple(line.split("\t")) for line in lines]


@pytest.fixture(scope="module")
def german(tmp_path_factory):
    return train(tmp_path_factory.mktemp("de"), "de", sample("de") + EXTRA_PAIRS)


@pytest.fixture(scope="module")
def translator(german):
    return translator_of(german, collection=collection_of(COLLECTION))


def first(translator, text):
    return translator.translate(text).hypotheses[0].text


def alternatives(translator, word):
    whole = translator.alternatives([word])[0]
    return {alternative.text: alternative.probability for alternative in whole.alternatives}


@pytest.mark.parametrize(
    ("text", "translation"),
    [
        ("Osteoporose", "osteoporosis"),
        ("Brustkrebs", "breast cancer"),
        ("Migränebehandlung", "migraine treatment"),
        ("Kopfschmrzen", "headache"),
        ("Ibuprofen 400 mg", "ibuprofen 400 mg"),
        ("Zöliakie", "sprue"),
        ("ALS", "als"),
    ],
)
def test_a_few_hundred_pairs_are_enough(translator, text, translation):
    assert first(translator, text) == translation


@pytest.mark.parametrize("typed", ["Uebelkeit", "Ubelkeit", "UEBELKEIT", "U\u0308belkeit"])
def test_a_word_without_accents_translates_as_the_clean_one(translator, typed):
    clean, bare = (translator.translate(text, 5) for text in ("Übelkeit", typed))
    assert [h[:2] for h in bare.hypotheses] == [h[:2] for h in clean.hypotheses]
    assert translator.alternatives(bare.source) == translator.alternatives(clean.source)


def test_czech_without_accents(tmp_path):
    czech = translator_of(train(tmp_path, "cs", sample("cs")))
    assert czech.translate("bolest zaludku").source == ("bolest", "žaludku")
    assert first(czech, "bolest zaludku") == first(czech, "bolest žaludku")


def test_the_collection_decides_between_two_real_spellings(german):
    assert Recovery(german, collection_of("saw")).respell(["sage"]) == ["säge"]
    assert Recovery(german, collection_of("legend")).respell(["sage"]) == ["sage"]


def test_a_real_word_stays_if_the_writer_types_accents(german):
    tokens = ["sage", "für", "kinder"]
    assert Recovery(german, collection_of("saw")).respell(tokens) == tokens


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("Therapie bei ALS", ["therapie", "bei", "ALS"]),
        ("als Therapie", ["als", "therapie"]),
        ("ALS THERAPIE", ["als", "therapie"]),
        ("Schmerzen im KNIE", ["schmerzen", "im", "knie"]),
    ],
)
def test_capitals_mark_an_abbreviation_of_the_collection(translator, text, tokens):
    assert translator.recovery.respell(tokenize(text), text) == tokens


def test_a_known_word_may_still_be_copied(german):
    for words, copied in ("als than", True), ("than", False):
        found = alternatives(Recovery(german, collection_of(words)), "als")
        assert next(iter(found)) == "than"
        assert ("als" in found) == copied


@pytest.mark.parametrize("name", ["Voltaren", "Concor", "Lantus", "BRCA2"])
def test_a_name_is_not_replaced_by_a_weak_guess(german, name):
    assert first(translator_of(german), name) == name.lower()


def test_a_decimal_comma_becomes_the_collections_point(german):
    assert first(translator_of(german, collection=collection_of("37.25")), "37,25") == "37.25"
    assert first(translator_of(german, collection=collection_of("fever")), "37,25") == "37,25"


def test_the_collection_decides_between_senses(german):
    for words, sense in ("lentils soup", "lentil"), ("lens eye", "lens"):
        [word] = Recovery(german, collection_of(words)).alternatives(["linse"])
        assert word.alternatives[0].text == sense


def test_the_collections_own_spelling_is_offered(translator):
    assert "chamomile" in alternatives(translator, "kamille")
    assert next(iter(alternatives(translator, "leinsamen"))) == "flaxseed"


def test_a_compound_has_an_entry_for_itself_and_for_each_part(translator):
    pain, whole, kidney, stones = translator.alternatives(["schmerzen", "AND", ",", "nierensteine"])
    assert (pain.position, pain.weight) == (0, 1.0)
    assert [(word.text, word.position) for word in (whole, kidney, stones)] == [
        ("nierensteine", 3),
        ("nieren", 3),
        ("steine", 3),
    ]
    assert kidney.weight == stones.weight == pytest.approx(1 - whole.weight)
    assert kidney.weight > 0.5


@given(st.lists(st.text(st.sampled_from("nierstäß\0\x02\x03ǆİ7'\ud800𝒜"), max_size=14), max_size=4))
def test_any_tokens_give_probabilities(translator, tokens):
    recovery = translator.recovery
    assert len(recovery.respell(tokens, " ".join(tokens))) == len(tokens)
    assert all(option.score <= 0 and option.words for option in recovery.options(tokens))
    for word in recovery.alternatives(tokens):
        probabilities = [alternative.probability for alternative in word.alternatives]
        assert probabilities == sorted(probabilities, reverse=True)
        assert sum(probabilities) < 1


@pytest.mark.parametrize("word", ["a" * 1000, "nieren" * 1600])
def test_a_very_long_word_is_copied(translator, word):
    assert first(translator, word) == word


def test_an_empty_collection_changes_no_translation(german):
    assert first(translator_of(german, collection=collection_of("")), "Hautkrebs") == "skin cancer"


def test_a_rare_word_of_a_huge_collection_is_still_copied(german, monkeypatch):
    monkeypatch.setattr(targets, "_MOST_PREPARED", 2)
    words = ["cancer", "pain", "xylazine"]
    recovery = Recovery(german, lambda: (words, np.array([9, 9, 1])))
    assert [option.words for option in recovery.options(["xylazine"])] == [("xylazine",)]


def test_one_pair_is_enough_to_train(tmp_path):
    assert first(translator_of(train(tmp_path, "de", [("1", "2")])), "Hautkrebs") == "hautkrebs"


def test_threads_agree(german):
    words = [a + b for a in ("haut", "nieren", "migräne") for b in ("krebs", "steine", "therapie")]
    alone, shared = (Recovery(german, collection_of(COLLECTION)) for _ in range(2))
    with ThreadPoolExecutor(4) as executor:
        found = list(executor.map(shared.alternatives, [[word] for word in words * 3]))
    assert found == [alone.alternatives([word]) for word in words * 3]


def test_an_unknown_method_is_refused(german):
    with pytest.raises(InputError, match="'stems'; there are accents, cognate"):
        Recovery(german, without={"stems"})


def test_numbers_letters_and_symbols_of_a_query_stand_for_themselves(tmp_path):
    noise = [("500", "650"), ("|", "will"), ("a", "and"), ("hepatitida", "hepatitis")] * 5
    translator = translator_of(train(tmp_path, "cs", sample("cs") + noise))
    for query, kept in [("500 | hepatitida", {"500", "|"}), ("hepatitida A a B", {"a", "b"})]:
        translation = translator.translate(query, 20)
        assert all(kept <= set(hypothesis.text.split()) for hypothesis in translation.hypotheses)
        offered = translator.alternatives(translation.source)
        assert "650" not in {option.text for word in offered for option in word.alternatives}
    assert translator.translate("hepatitida a").hypotheses[0].text == "hepatitis a"
    assert "and" in translator.translate("hepatitida a kašel").hypotheses[0].text.split()
