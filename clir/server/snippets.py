"""The passage of a document that best shows why it matched, and the words to highlight in it.

Offsets count Unicode code points, as Python's strings do, and ends are exclusive.
"""

import re
from collections.abc import Mapping
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from clir.text.analyzer import LETTER, Analyzer, Token

LENGTH = 240
LEAD = 90  # the most context before the first match
BLOCK = 20_000  # a long document is read in blocks, until one has a match
SCANNED = 200_000
TITLE_LENGTH = 500

_CACHED_LENGTH = 40
_SENTENCE_END = re.compile(r"[.!?]\s+(?=[^\sa-z])")

Span = tuple[int, int]


class Passage(NamedTuple):
    text: str
    highlights: list[Span]


class Highlighter:
    """Safe to call from several threads. `weights` are the query's terms."""

    def __init__(self, language: str) -> None:
        self.analyzer = Analyzer(language)
        self._word_tokens = lru_cache(2**16)(self.analyzer.tokens)

    def whole(self, text: str, weights: Mapping[str, float]) -> Passage:
        return Passage(text, [(start, end) for start, end, _ in self._matches(text, weights)])

    def title(self, title: str, weights: Mapping[str, float]) -> Passage:
        return self.whole(title[:TITLE_LENGTH] + "…" * (len(title) > TITLE_LENGTH), weights)

    def snippet(self, text: str, weights: Mapping[str, float]) -> Passage:
        matches: list[Token] = []
        block = 0
        while not matches and block < min(len(text), SCANNED):
            end = _word_end(text, block, block + BLOCK)
            found = self._matches(text[block:end], weights)
            matches = [Token(block + t.start, block + t.end, t.term) for t in found]
            block = end
        start = _opening(text, *_densest(matches, weights)) if matches else 0
        end = _word_end(text, start, start + LENGTH)
        before, after = "… " * (start > 0), " …" * (end < len(text))
        shift = len(before) - start
        spans = [(a + shift, b + shift) for a, b, _ in matches if start <= a and b <= end]
        return Passage(before + text[start:end] + after, spans)

    def _matches(self, text: str, weights: Mapping[str, float]) -> list[Token]:
        words = text.split(" ")
        # Only the letter A depends on its neighbours; other words are analysed once and cached.
        if LETTER in weights or max(map(len, words)) > _CACHED_LENGTH:
            return [token for token in self.analyzer.tokens(text) if token.term in weights]
        letters_before = [0, *accumulate(map(len, words))]
        return [
            Token(letters_before[spaces] + spaces + a, letters_before[spaces] + spaces + b, term)
            for spaces, tokens in enumerate(map(self._word_tokens, words))
            for a, b, term in tokens
            if term in weights
        ]


def _densest(matches: list[Token], weights: Mapping[str, float]) -> Span:
    """The earliest stretch that fits a snippet and has the greatest weight of distinct terms."""
    best, best_weight, last = (matches[0].start, matches[0].end), 0.0, 0
    for first, match in enumerate(matches):
        while last < len(matches) and matches[last].end - match.start <= LENGTH:
            last += 1
        terms = dict.fromkeys(token.term for token in matches[first:last])
        if (weight := sum(map(weights.__getitem__, terms))) > best_weight + 1e-9:
            best, best_weight = (match.start, matches[last - 1].end), weight
    return best


def _opening(text: str, first: int, last: int) -> int:
    """Where to start so as to show `text[first:last]`: at a sentence if one begins near enough."""
    earliest = min(first, max(last - LENGTH, min(first - LEAD, len(text) - LENGTH)))
    if earliest <= 0:
        return 0
    if sentence := _SENTENCE_END.search(text, earliest - 2 if earliest > 1 else 0, first + 1):
        return sentence.end()
    return text.find(" ", earliest - 1, first) + 1 or first


def _word_end(text: str, start: int, limit: int) -> int:
    if limit >= len(text):
        return len(text)
    space = text.rfind(" ", (start + limit) // 2, limit + 1)
    return limit if space < 0 else space
