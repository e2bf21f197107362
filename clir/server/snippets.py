"""The passage of a document that best shows why it matched, and the words to highlight in it.

Offsets count Unicode code points, as Python's strings do, and ends are exclusive.
"""

import re
from collections.abc import Mapping
from typing import NamedTuple

from clir.server.matches import Matcher
from clir.text.analyzer import Token

LENGTH = 240
LEAD = 90  # the most context before the first match
BLOCK = 20_000  # a long document is read in blocks, until one has a match
SCANNED = 200_000
TITLE_LENGTH = 500

_SENTENCE_END = re.compile(r"[.!?]\s+(?=[^\sa-z])")

Span = tuple[int, int]


class Passage(NamedTuple):
    text: str
    highlights: list[Span]

    def phrases(self) -> list[str]:
        """The highlighted words, with neighbours joined."""
        runs: list[Span] = []
        for start, end in self.highlights:
            runs.append((runs.pop()[0] if runs and start <= runs[-1][1] + 1 else start, end))
        return [self.text[start:end] for start, end in runs]


def make_title(matcher: Matcher, title: str, weights: Mapping[str, float]) -> Passage:
    text = title[:TITLE_LENGTH] + "…" * (len(title) > TITLE_LENGTH)
    return Passage(text, [token[:2] for token in matcher.find(text, weights)] if text else [])


def make_snippet(matcher: Matcher, text: str, weights: Mapping[str, float]) -> Passage:
    """`weights` are the terms to look for, and how much each matters."""
    matches = matcher.find(text[: (block := _word_end(text, 0, BLOCK))], weights)
    while not matches and block < min(len(text), SCANNED):
        end = _word_end(text, block, block + BLOCK)
        found = matcher.find(text[block:end], weights)
        matches = [Token(block + a, block + b, term) for a, b, term in found]
        block = end
    start = _opening(text, *_densest(matches, weights)) if matches else 0
    end = _word_end(text, start, start + LENGTH)
    before, after = "… " * (start > 0), " …" * (end < len(text))
    shift = len(before) - start
    spans = [(a + shift, b + shift) for a, b, _ in matches if start <= a and b <= end]
    return Passage(before + text[start:end] + after, spans)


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
