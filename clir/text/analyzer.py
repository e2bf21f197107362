"""From text to index terms, the same for queries and documents.

Text is cut at white space into chunks, and each distinct chunk is analysed once. Only the English
word `a` depends on its neighbours: it is a term as a letter (`vitamin A`), but not as an article.
"""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

from clir.text.memo import WordMemo
from clir.text.normalize import MARKS, fold, stemmer

# Lucene's English list.
STOP_WORDS = frozenset(
    """a an and are as at be but by for if in into is it no not of on or such that the their then
    there these they this to was will with""".split()  # noqa: SIM905
)
LONGEST_WORD = 255  # anything longer is encoded data, and is left out
LETTER = "a"
LETTER_CASES = "aA"
# Nouns whose kinds are named by letters.
_LETTERED = frozenset(
    """vitamin vitamins provitamin hepatitis influenza hemophilia haemophilia immunoglobulin
    coenzyme type subtype group serogroup class grade stage phase""".split()  # noqa: SIM905
)

# The patterns in which a lone `a` is a letter, one bit each. The "signs" of a chunk are the bits of
# the patterns that it fits: as the chunk before the `a`, as the `a` itself, or as the chunk after.
_AFTER_LETTERED = 1  # vitamin a deficiency
_NO_NOUN_FOLLOWS = 2  # bisphenol a in food
_BEFORE_PUNCTUATION = 4  # bisphenol a, lead
_CAPITAL_IN_SENTENCE = 8  # the protein A gene
# The signs of the missing neighbour at either end of a text
TEXT_START = 0
TEXT_END = _AFTER_LETTERED | _NO_NOUN_FOLLOWS | _BEFORE_PUNCTUATION | _CAPITAL_IN_SENTENCE

_APOSTROPHES = "'’‘ʼ´`"
_PLAIN_APOSTROPHES = str.maketrans(dict.fromkeys(_APOSTROPHES, "'"))
_RUN = rf"[^\W_ʼ]++(?:[{MARKS}]++[^\W_ʼ]*+)*+"
_DECIMAL_POINT = r"(?<=\d)[.,](?=\d)"
_WORD = re.compile(rf"{_RUN}(?:{_DECIMAL_POINT}{_RUN})*+")
_ENGLISH_WORD = re.compile(
    rf"""
    (?: (?! [aA] (?![^\W_] | [{MARKS}{_APOSTROPHES}]) )    # any word but `a`, unless it is
      | (?= A. ) | (?<= \w[-(/] ) (?= .[^\w\n]*$ ) )       # as in `A-rich` or `apo(a)`
    {_RUN} (?: (?: {_DECIMAL_POINT} | [{_APOSTROPHES}](?=[^\W\d]) ) {_RUN} )*+
    | [{_APOSTROPHES}] [sS] \b                             # a possessive that stands apart
    """,
    re.VERBOSE | re.MULTILINE,
)
_UNCOUNTED = STOP_WORDS - {LETTER}
_CHUNK = re.compile(r"\S+")


class Token(NamedTuple):
    """`text[start:end]` is a word that is indexed as `term`."""

    start: int
    end: int
    term: str


class Chunk(NamedTuple):
    """The terms of a run of characters without white space, and its signs."""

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
        # From a word as written to its folded form, or to "" if it is not indexed.
        self.word: Callable[[str], str] = _english_word if self._english else _word
        self._chunk = WordMemo(self._analyse).__getitem__

    def terms(self, text: str) -> list[str]:
        """The index terms of a text, in order, with repeats."""
        chunks = list(map(self._chunk, text.split()))
        terms: list[str] = []
        for place, chunk in enumerate(chunks):
            terms += (LETTER,) if chunk.signs and _is_letter_at(chunks, place) else chunk.terms
        return terms

    def tokens(self, text: str) -> list[Token]:
        """The same terms, each with the place of its word in the text."""
        matches = list(_CHUNK.finditer(text))
        chunks = [self._chunk(match[0]) for match in matches]
        tokens = []
        for place, match in enumerate(matches):
            offset = match.start()
            if chunks[place].signs and _is_letter_at(chunks, place):
                tokens.append(Token(offset, offset + 1, LETTER))
            for found in self._pattern.finditer(match[0]):
                if word := self.word(found[0]):
                    tokens.append(
                        Token(offset + found.start(), offset + found.end(), self.stem(word))
                    )
        return tokens

    def words(self, chunk: str) -> list[str]:
        """A chunk's folded words, without stop words and without a lone `a`."""
        return [*filter(None, map(self.word, self._pattern.findall(chunk)))]

    def spellings(self, lines: str) -> list[str]:
        """The unfolded words of chunks given one on each line, and a newline after each chunk's."""
        return re.findall(rf"\n|{self._pattern.pattern}", lines, self._pattern.flags)

    def own_signs(self, chunk: str) -> int:
        """The patterns that a chunk fits as the lone `a` itself; 0 for any other chunk."""
        if chunk[0] not in LETTER_CASES or chunk[1:2].isalnum() or not self._english:
            return 0
        if len(chunk) == 1:
            return _AFTER_LETTERED | _NO_NOUN_FOLLOWS | _CAPITAL_IN_SENTENCE * chunk.isupper()
        return _BEFORE_PUNCTUATION if chunk[0] == LETTER and not self.words(chunk) else 0

    def _analyse(self, chunk: str) -> Chunk:
        terms = tuple(map(self.stem, self.words(chunk)))
        return Chunk(terms, signs_before(chunk), self.own_signs(chunk), signs_after(chunk))


def is_letter(before: Any, own: Any, after: Any) -> Any:
    """Whether a lone `a` and both its neighbours fit one pattern. The signs may be arrays."""
    return (before & own & after) != 0


def signs_before(chunk: str) -> int:
    """The patterns that a chunk fits when it stands before a lone `a`."""
    signs = 0
    if chunk[-1].isalnum():
        word = chunk.lower()
        if chunk.islower():
            signs |= _CAPITAL_IN_SENTENCE
        if word not in STOP_WORDS:
            signs |= _NO_NOUN_FOLLOWS | _BEFORE_PUNCTUATION
        if word.lstrip("([\"'“‘") in _LETTERED:
            signs |= _AFTER_LETTERED
    return signs


def signs_after(chunk: str) -> int:
    """The patterns that a chunk fits when it stands after a lone `a`."""
    signs = _AFTER_LETTERED | _BEFORE_PUNCTUATION
    if not chunk[0].isupper():
        signs |= _CAPITAL_IN_SENTENCE
    if chunk.lower() in STOP_WORDS or chunk[0] in ".,;:?!()/":
        signs |= _NO_NOUN_FOLLOWS
    return signs


def _word(spelling: str) -> str:
    return fold(spelling) if len(spelling) <= LONGEST_WORD else ""


def _english_word(spelling: str) -> str:
    """The folded word without its possessive, or nothing for a stop word."""
    if spelling.isascii() and spelling.isalnum() and len(spelling) <= LONGEST_WORD:
        word = spelling.lower()
    else:
        word = _word(spelling.translate(_PLAIN_APOSTROPHES)).removesuffix("'s")
    return "" if word in _UNCOUNTED else word


def _is_letter_at(chunks: list[Chunk], place: int) -> bool:
    before = chunks[place - 1].signs_before if place else TEXT_START
    after = chunks[place + 1].signs_after if place + 1 < len(chunks) else TEXT_END
    return is_letter(before, chunks[place].signs, after)
