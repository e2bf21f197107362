"""From text to index terms, the same for queries and documents.

Text is cut at white space into chunks, and each distinct chunk is analysed once. Only the English
word `a` depends on its neighbours: it is a term as a letter (`vitamin A`), but not as an article.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from clir.text.normalize import MARKS, fold, stemmer

# Lucene's English list.
STOP_WORDS = frozenset(
    """a an and are as at be but by for if in into is it no not of on or such that the their then
    there these they this to was will with""".split()  # noqa: SIM905
)
LETTER = "a"
# Nouns whose kinds are named by letters.
_LETTERED = frozenset(
    """vitamin vitamins provitamin hepatitis influenza hemophilia haemophilia immunoglobulin coenzyme
    type subtype group serogroup class grade stage phase""".split()  # noqa: SIM905
)

# Signs that a lone `a` is a letter. One holds if the chunk before, the `a` and the chunk after
# all allow it.
_AFTER_LETTERED = 1  # vitamin a deficiency
_NO_NOUN_FOLLOWS = 2  # bisphenol a in food
_BEFORE_PUNCTUATION = 4  # bisphenol a, lead
_CAPITAL_IN_SENTENCE = 8  # the protein A gene
TEXT_END = _AFTER_LETTERED | _NO_NOUN_FOLLOWS | _BEFORE_PUNCTUATION | _CAPITAL_IN_SENTENCE

_APOSTROPHES = "'’‘ʼ´`"
_APOSTROPHE = re.compile(f"[{_APOSTROPHES}]")
_RUN = rf"[^\W_ʼ]++(?:[{MARKS}]++[^\W_ʼ]*+)*+"
_DECIMAL_POINT = r"(?<=\d)[.,](?=\d)"
_WORD = re.compile(rf"{_RUN}(?:{_DECIMAL_POINT}{_RUN})*+")
# English keeps `don't` whole, where French parts `l'estomac`. A possessive may stand apart, as
# tokenisers leave it.
_ENGLISH_WORD = re.compile(
    rf"{_RUN}(?:(?:{_DECIMAL_POINT}|[{_APOSTROPHES}](?=[^\W\d])){_RUN})*+|[{_APOSTROPHES}][sS]\b"
)
_CHUNK = re.compile(r"\S+")


class Token(NamedTuple):
    """`text[start:end]` is a word that counts as `term`."""

    start: int
    end: int
    term: str


class Chunk(NamedTuple):
    """The terms of a run of characters without white space, and the signs that it allows."""

    terms: tuple[str, ...]
    signs_before: int  # for an `a` that follows this chunk
    signs: int  # not 0 only for a lone `a`, whose term is then left out of `terms`
    signs_after: int  # for an `a` that precedes this chunk


class Analyzer:
    """Folds case and accents and stems; in English it also drops stop words and possessives."""

    def __init__(self, language: str = "en") -> None:
        self.language = language
        self.stem = stemmer(language)
        self._english = language == "en"
        self._pattern = _ENGLISH_WORD if self._english else _WORD
        self._chunk = lru_cache(2**16)(self._analyse)

    def terms(self, text: str) -> list[str]:
        """The index terms of a text, in order, with repeats."""
        chunks = list(map(self._chunk, text.split()))
        terms: list[str] = []
        for place, chunk in enumerate(chunks):
            terms += (LETTER,) if chunk.signs and _is_letter(chunks, place) else chunk.terms
        return terms

    def tokens(self, text: str) -> list[Token]:
        """The same terms, each with the place of its word in the text."""
        matches = list(_CHUNK.finditer(text))
        chunks = [self._chunk(match[0]) for match in matches]
        tokens = []
        for place, match in enumerate(matches):
            offset = match.start()
            if chunks[place].signs and _is_letter(chunks, place):
                tokens.append(Token(offset, offset + 1, LETTER))
            for start, end, word in self._words(match[0]):
                tokens.append(Token(offset + start, offset + end, self.stem(word)))
        return tokens

    def words(self, chunk: str) -> list[str]:
        """The folded words of a chunk, whose stems are its terms."""
        return [word for *_, word in self._words(chunk)]

    def _analyse(self, chunk: str) -> Chunk:
        return Chunk(tuple(map(self.stem, self.words(chunk))), *self.signs(chunk))

    def _words(self, chunk: str) -> Iterator[tuple[int, int, str]]:
        """The folded words that count whatever the neighbouring chunks are, with their places."""
        for match in self._pattern.finditer(chunk):
            word = fold(_APOSTROPHE.sub("'", match[0]))
            if self._english:
                word = word.removesuffix("'s")
                if word in STOP_WORDS and not (word == LETTER and _is_bound_letter(match)):
                    continue
            if word:
                yield match.start(), match.end(), word

    def signs(self, chunk: str) -> tuple[int, int, int]:
        if not self._english:
            return 0, 0, 0
        before = signs = 0
        after = _AFTER_LETTERED | _BEFORE_PUNCTUATION
        word = chunk.lower()
        if chunk[-1].isalnum():
            before |= _CAPITAL_IN_SENTENCE * chunk.islower()
            before |= (_NO_NOUN_FOLLOWS | _BEFORE_PUNCTUATION) * (word not in STOP_WORDS)
            before |= _AFTER_LETTERED * (word.lstrip("([\"'“‘") in _LETTERED)
        if word == LETTER:
            signs = _AFTER_LETTERED | _NO_NOUN_FOLLOWS | _CAPITAL_IN_SENTENCE * chunk.isupper()
        elif chunk[0] == LETTER and not chunk[1].isalnum() and not any(self._words(chunk)):
            signs = _BEFORE_PUNCTUATION
        after |= _CAPITAL_IN_SENTENCE * (not chunk[0].isupper())
        after |= _NO_NOUN_FOLLOWS * (word in STOP_WORDS or chunk[0] in ".,;:?!()/")
        return before, signs, after


def _is_letter(chunks: list[Chunk], place: int) -> bool:
    after = chunks[place + 1].signs_after if place + 1 < len(chunks) else TEXT_END
    return place > 0 and bool(chunks[place - 1].signs_before & chunks[place].signs & after)


def _is_bound_letter(match: re.Match[str]) -> bool:
    """Whether its own chunk shows an `a` to be a letter: `A-rich`, `apo-a`, not `once-a-day`."""
    before, after = match.string[: match.start()], match.string[match.end() :]
    if match[0].isupper() and after:
        return True
    return any(map(str.isalnum, before)) and not any(map(str.isalnum, after))
