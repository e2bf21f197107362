import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from clir.text.tokenizer import tokenize, tokenize_cased, tokenize_surface

texts = st.text("abLdDsSéÜß19 -'’.,/&;|<\u0301\u00ad\t\u2028", max_size=40)


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("Crohn's disease 5 mg/kg?", "crohn's disease 5 mg / kg ?"),
        ("Crohn’s, don’t", "crohn's , don't"),
        ("MAO-Hemmer E-vitamin plant‑based", "mao hemmer e vitamin plant based"),
        ("Omega-3-Fettsäuren, B12, COVID-19", "omega 3 fettsäuren , b12 , covid 19"),
        ("Herz- und Kreislauf - heute", "herz und kreislauf - heute"),
        ("5-10 mg bei -20 °C", "5 - 10 mg bei - 20 ° c"),
        ("2,5 or 1,000.5, then 3.", "2,5 or 1,000.5 , then 3 ."),
        ("L’eau qu'il boit jusqu'à aujourd'hui", "l' eau qu' il boit jusqu' à aujourd'hui"),
        ("qu ' il l' a dit , Council ' s", "qu' il l' a dit , council's"),
        ("a ' European soul ' is", "a ' european soul ' is"),
        ("„Kakao“ «oui»", '" kakao " " oui "'),
        ("Nieren\u00adsteine\u200b", "nierensteine"),
        ("HIV|AIDS [akutní] <5 mg", "hiv | aids [ akutní ] < 5 mg"),
        ("a ||| <s> &amp; b...", "a ||| < s > &amp; b ..."),
        ("a\rb\u2028c\x85d\x0ce\xa0f", "a b c d e f"),
        (" \t", ""),
    ],
)
def test_tokens(text, tokens):
    assert tokenize(text) == tokens.split()


def test_surface_tokens_keep_case_and_hyphens():
    assert tokenize_surface("MAO-Hemmer, 5-10") == ["MAO-", "Hemmer", ",", "5", "-", "10"]


@given(texts)
def test_the_three_tokenizers_cut_alike(text):
    cased = tokenize_cased(text)
    assert [token.lower() for token in cased] == tokenize(text)
    assert [token.removesuffix("-") or token for token in tokenize_surface(text)] == cased


@given(texts)
def test_decomposed_accents_change_nothing(text):
    assert tokenize(unicodedata.normalize("NFD", text)) == tokenize(text)


@given(st.text(max_size=40))
def test_every_letter_and_digit_is_in_a_token_without_spaces(text):
    tokens = tokenize_cased(text)
    assert " ".join(tokens).split() == tokens
    kept = [c for c in unicodedata.normalize("NFC", text.replace("ʼ", "")) if c.isalnum()]
    assert [c for c in "".join(tokens) if c.isalnum()] == kept


def test_a_heap_of_accents_is_cut_up_before_it_is_composed():
    assert max(map(len, tokenize("a" + "\u0301\u0323" * 5000))) <= 65
