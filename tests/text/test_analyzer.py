import unicodedata
from concurrent.futures import ThreadPoolExecutor

import pytest
import Stemmer
from hypothesis import given
from hypothesis import strategies as st

from clir.errors import InputError
from clir.text.analyzer import Analyzer
from clir.text.memo import WordMemo
from clir.text.normalize import LANGUAGES, fold

terms = Analyzer().terms


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Treating the diseases of children", "treat diseas children"),
        ("Crohn's disease 5 mg/kg?", "crohn diseas 5 mg kg"),
        ("HIV|AIDS [akutní] <5 mg", "hiv aid akutni 5 mg"),
        ("2.5 mg of 1,25-dihydroxyvitamin D3.", "2.5 mg 1,25 dihydroxyvitamin d3"),
        ("the patients' diets don't vary", "patient diet don't vari"),
        ("hepatitis B, type 2", "hepat b type 2"),
        ("it's not in there", ""),
        (" \t\n?!", ""),
    ],
)
def test_terms(text, expected):
    assert terms(text) == expected.split()


@pytest.mark.parametrize(
    "spelling",
    ["CROHN'S", "Crohn’s", "Crohn‘s", "Crohnʼs", "Crohn´s", "crohn 's", "Cro\u00adhn", "Ｃrohn"],
)
def test_spellings_of_one_word(spelling):
    assert terms(spelling) == ["crohn"]


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize(
    ("accented", "plain"),
    [("Ménière", "Meniere"), ("żołądek", "ZOLADEK"), ("Fuß", "fuss"), ("œdème", "oedeme")],
)
def test_accents_and_case_do_not_matter(language, accented, plain):
    analyse = Analyzer(language).terms
    assert len(analyse(plain)) == 1
    assert analyse(accented) == analyse(unicodedata.normalize("NFD", accented)) == analyse(plain)


@pytest.mark.parametrize(
    ("language", "forms"),
    [
        ("cs", "žaludek žaludku žaludkem"),
        ("de", "Krankheit Krankheiten"),
        ("es", "medicamento medicamentos"),
        ("fr", "maladie maladies"),
        ("hu", "betegség betegségek"),
        ("pl", "serce serca sercem"),
        ("sv", "sjukdom sjukdomar"),
    ],
)
def test_inflections_meet(language, forms):
    assert len(set(Analyzer(language).terms(forms))) == 1


def test_french_elision_is_parted():
    french = Analyzer("fr").terms
    assert french("l’estomac")[-1] == french("estomac")[0]


@pytest.mark.parametrize(
    "text",
    [
        "vitamin A",
        "vitamin a",
        "VITAMIN A DEFICIENCY",
        "vitamin a deficiency",
        "vitamin\u00a0A deficiency",
        "hepatitis a virus",
        "bisphenol a in food",
        "bisphenol a, lead",
        "the protein A gene",
        "vitamins E, A, and C",
        "lipoprotein(a) levels",
        "A-rich",
    ],
)
def test_the_letter_a_counts(text):
    assert terms(text).count("a") == 1


@pytest.mark.parametrize(
    "text",
    [
        "a",
        "A",
        "A cure for a cold",
        "Is Milk A Good Thing",
        "EAT A CARROT",
        "Take this vitamin. A day later",
        "METHODS A total of 20",
        "once-a-day dosing",
        "there is a",
    ],
)
def test_the_article_does_not(text):
    assert "a" not in terms(text)


def test_tokens_point_into_the_text():
    text = "The Me\u0301nie\u0300re’s (vitamin A) diets"
    tokens = Analyzer().tokens(text)
    assert [text[t.start : t.end] for t in tokens] == [
        "Me\u0301nie\u0300re’s",
        "vitamin",
        "A",
        "diets",
    ]


@given(st.text() | st.text("aA s'’.,-(1é\u0301\n"), st.sampled_from(["en", "fr"]))
def test_tokens_are_the_terms_in_order(text, language):
    analyzer = Analyzer(language)
    tokens = analyzer.tokens(text)
    assert [token.term for token in tokens] == analyzer.terms(text)
    edges = [edge for token in tokens for edge in (token.start, token.end)]
    assert edges == sorted(edges)
    assert all(token.term and "\n" not in token.term for token in tokens)


def test_threads_agree_with_snowball():
    words = [f"{a}{b}{c}ations" for a in "bcdfg" for b in "aeiou" for c in "lmnprst"] * 8
    with ThreadPoolExecutor(8) as executor:
        stems = list(executor.map(Analyzer().stem, words))
    assert stems == Stemmer.Stemmer("english").stemWords(words)


def test_fold():
    assert fold("Žaludeční VŘEDY, Übelkeit") == "zaludecni vredy, ubelkeit"


def test_encoded_data_is_no_word():
    assert (
        terms(f"flu {'x' * 256} {'é' * 256}") == Analyzer("de").terms(f"flu {'x' * 256}") == ["flu"]
    )


def test_the_memo_is_bounded():
    memo = WordMemo(len)
    assert memo["x" * 1000] == 1000 and not memo
    assert all(memo[str(number)] == 6 for number in range(100_000, 300_000))
    assert 0 < len(memo) < 200_000


@pytest.mark.parametrize("language", ["xx", "english", "", "čs"])
def test_unknown_language(language):
    with pytest.raises(InputError, match=f"no stemmer for '{language}'"):
        Analyzer(language)
