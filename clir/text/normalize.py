"""Accent folding and Snowball stemming, for the index and the translator alike."""

import re
import threading
import unicodedata
from collections.abc import Callable
from contextlib import suppress

import Stemmer

from clir.errors import InputError

LANGUAGES = ("cs", "de", "en", "es", "fr", "hu", "pl", "sv")
# Stems change between minor releases of Snowball.
SNOWBALL = ".".join(Stemmer.version().split(".")[:2])

# Combining accents and the soft hyphen, as the inside of a regular expression's [...].
MARKS = "\u0300-\u036f\u00ad"
_MARK = re.compile(f"[{MARKS}]")
# Unicode gives these letters no decomposition.
_PLAIN = str.maketrans({"ł": "l", "ø": "o", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})


def fold(text: str) -> str:
    """Lower case without accents: `Ménière` gives `meniere`, and `Fuß` gives `fuss`."""
    if text.isascii():
        return text.lower()
    return _MARK.sub("", unicodedata.normalize("NFKD", text).casefold()).translate(_PLAIN)


class _Stemmers(threading.local):
    """A Snowball stemmer keeps state, so each thread has its own."""

    def __init__(self, language: str) -> None:
        self.stem = Stemmer.Stemmer(language, 0).stemWord


def stemmer(language: str) -> Callable[[str], str]:
    """A function from a lower-case word to its stem, safe to call from several threads."""
    # Snowball also takes names, but callers tell languages apart by their codes.
    if len(language) == 2:
        with suppress(KeyError, ValueError):
            stemmers = _Stemmers(language)
            return lambda word: stemmers.stem(word)
    known = ", ".join(LANGUAGES)
    raise InputError(f"there is no stemmer for {language!r}; give a code such as {known}")
