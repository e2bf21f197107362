"""Tokens for translation, by one rule for all languages.

    MAO-Hemmer, 2,5 mg/kg   ->   mao hemmer , 2,5 mg / kg
    L’eau de Crohn’s        ->   l' eau de crohn's

A hyphen that touches a word is only a boundary: people type `Vitamin-D-Mangel` and `Vitamin D
Mangel` for the same thing, and the index splits there too.
"""

import re
import unicodedata

_SPELLINGS = {
    **dict.fromkeys("’‘‚ʼ´", "'"),
    **dict.fromkeys("“”„«»", '"'),
    **dict.fromkeys("\u2010\u2011", "-"),
    **dict.fromkeys("\u00ad\u200b\u200e\u200f\u2060\ufeff", ""),  # invisible
}
_VARIANT = re.compile(f"[{''.join(_SPELLINGS)}]")
_HEAP_OF_MARKS = re.compile(r"[^\w\s]{64}")  # NFC takes quadratic time on such a run

_ELIDED = r"(?i:[cdjlmnst]|(?:jus|lors|puis|quoi)?qu)"
_VOWEL = r"(?i:[aeiouyhàâæéèêëîïôœùû])"
# Corpora that were tokenised before hold `qu ' il` and `Council ' s`.
_LOOSE_APOSTROPHE = re.compile(rf" '(?:(?<=\w ') ?(?=s\b)|(?<=\b(?i:[cdjlmnst]) ')(?= {_VOWEL})"
                               rf"|(?<=(?i:qu) ')(?= {_VOWEL}))")  # fmt: skip

_LETTERS = r"[\w\u0300-\u036f]++"
_WORD = rf"{_ELIDED}'(?= ?{_VOWEL})|{_LETTERS}(?:(?:'|(?<=\d)[.,](?=\d)){_LETTERS})*+"
# Between digits, or touching no word, a hyphen is a range, a sign or a dash.
_DASH = r"(?<![^\W\d])-(?![^\W\d])"
_MARK = rf"&#?\w{{2,8}};|\.\.+|\|+|{_DASH}|[^\s-]"
_TOKEN = re.compile(rf"{_WORD}|{_MARK}")
_SURFACE_TOKEN = re.compile(rf"(?:{_WORD})(?:(?!{_DASH})-(?=\w))?|{_MARK}")
_LITERAL = re.compile(r"[0-9]+|[A-Z]|[|<>=+*#@~^\\\[\]{}]+")


def normalize(text: str) -> str:
    """Composed accents, plain quotes and no invisible characters. Lines stay apart."""
    if not text.isascii():
        text = _VARIANT.sub(lambda variant: _SPELLINGS[variant[0]], text)
        if not unicodedata.is_normalized("NFC", text):
            text = unicodedata.normalize("NFC", _HEAP_OF_MARKS.sub(r"\g<0> ", text))
    return _LOOSE_APOSTROPHE.sub("'", text) if " '" in text else text


def tokenize(text: str) -> list[str]:
    """Lower-case tokens: what tables and language models hold."""
    return _TOKEN.findall(normalize(text).lower())


def tokenize_cased(text: str) -> list[str]:
    """The same tokens in their own case."""
    return _TOKEN.findall(normalize(text))


def tokenize_surface(text: str) -> list[str]:
    """The same tokens as written: cased, and ending in `-` if hyphenated to the next."""
    return _SURFACE_TOKEN.findall(normalize(text))


def is_literal(token: str) -> bool:
    """Whether a query's token is always copied: a number, a symbol, or a capital letter."""
    return _LITERAL.fullmatch(token) is not None
