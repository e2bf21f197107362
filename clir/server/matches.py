"""Finds a few terms in a text as the analyzer would, without analysing the whole text."""

from collections.abc import Collection, Iterable
from functools import lru_cache
from os.path import commonprefix

from clir.text.analyzer import LETTER, Analyzer, Token

_CACHED_LENGTH = 40
_CONTEXT = 30
# Lower case, with a space for all that is not a letter or a digit.
_OUTLINE = bytes(byte if bytes([byte]).isalnum() else ord(" ") for byte in range(256)).lower()


class Matcher:
    """Analyses only the chunks that have a word beginning like a term, or a non-ASCII character.

    `words` are the collection's, folded. They give the prefix that all forms of a term share,
    which can be shorter than the term (`studi` and `study`).
    """

    def __init__(self, analyzer: Analyzer, words: Iterable[str]) -> None:
        self._analyzer = analyzer
        self._cached_tokens = lru_cache(2**13)(analyzer.tokens)
        self._beginnings: dict[str, str] = {}
        for word in words:
            if not word.startswith(term := analyzer.stem(word)):
                shared = self._beginnings.get(term, term)
                self._beginnings[term] = commonprefix([shared, word])  # noqa: RUF071
        self._beginnings[LETTER] = f"{LETTER} "
        self._needle = lru_cache(2**13)(self._make_needle)

    def find(self, text: str, terms: Collection[str]) -> list[Token]:
        plain = text.encode("ascii", "replace")  # a byte for each character, so places agree
        outline = b" %b " % plain.translate(_OUTLINE)
        searches = [(outline, self._needle(term)) for term in terms]
        if not text.isascii():
            searches.append((plain, b"?"))
        chunks = set()
        for haystack, needle in searches:
            place = haystack.find(needle)
            while 0 <= place < len(plain):
                start, end = _chunk_at(plain, place)
                chunks.add((start, end))
                place = haystack.find(needle, end + 1)

        found = []
        for start, end in sorted(chunks):
            # Whether an `a` is the letter depends on the chunks on either side.
            is_a = LETTER in terms and b" a " in outline[start : end + 2]
            first, last = (max(0, start - _CONTEXT), end + _CONTEXT) if is_a else (start, end)
            analyse = (
                self._analyzer.tokens if last - first > _CACHED_LENGTH else self._cached_tokens
            )
            for a, b, term in analyse(text[first:last]):
                if term in terms and start <= first + a < end:
                    found.append(Token(first + a, first + b, term))
        return found

    def _make_needle(self, term: str) -> bytes:
        return b" " + self._beginnings.get(term, term).encode("ascii", "replace").translate(
            _OUTLINE
        )


def _chunk_at(plain: bytes, place: int) -> tuple[int, int]:
    end = plain.find(b" ", place)
    return plain.rfind(b" ", 0, place) + 1, len(plain) if end < 0 else end
