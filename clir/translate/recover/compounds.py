"""Read a word as a compound of known words, their other forms, and cognates."""

from collections.abc import Mapping
from itertools import pairwise
from math import exp, log
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from clir.translate.recover.candidates import Candidate, total_weight
from clir.translate.recover.generator import (
    SHORTEST_STEM,
    UNTRANSLATED,
    CandidateGenerator,
    log_length,
)
from clir.translate.recover.rules import Match, open_rules
from clir.translate.recover.search import COST_UNIT

SHORTEST_COMPOUND = 2 * SHORTEST_STEM
_BUDGET = 4.7
_SPLITS_TRIED = 3
_CONVINCING = 1.0
_MARGIN = 1.5
_SHORTEST_UNKNOWN_PART = 5
# A cheap score for each part (its merit) selects the few splits that are then scored in full.
_PART_MERIT = -1.0
_LENGTH_MERIT = 2.0
_COUNT_MERIT = 0.25
_UNKNOWN_MERIT = -3.0
_UNKNOWN_LETTER_MERIT = -0.25
_UNKNOWN_LINK_COST = 2.0
_LONG = 0.3
_LEAST_BELIEF = 0.05


class Part(NamedTuple):
    text: str
    candidates: list[Candidate]


class Split(NamedTuple):
    """`weight` is comparable with the weights of the unsplit word's candidates."""

    weight: float
    parts: list[Part]


class _Path(NamedTuple):
    merit: float
    link_cost: float
    cuts: tuple[int, ...]  # where its parts start, and where the last one ends


# For each (start, end) in the word, the known words that those letters can be rewritten to
_Spans = dict[tuple[int, int], list[Match]]


class Splitter:
    def __init__(self, generator: CandidateGenerator, arrays: Mapping[str, np.ndarray]) -> None:
        self._generator = generator
        self._trie = arrays["source_trie"]
        self._rules = open_rules(arrays, "parts")

    def split(self, word: str, count: int) -> Split | None:
        """The best split, if any. `count` is the word's frequency in the parallel text."""
        w, spans, best = self._generator.weights, self._spans(word), None
        for path in self._paths(spans, len(word)):
            parts = [self._part(word, span, spans) for span in pairwise(path.cuts)]
            score = w.split + w.split_cost * path.link_cost + w.split_count * log(1 + count)
            score += w.split_parts * (len(parts) - 2) + sum(map(self._score, parts))
            if best is None or exp(score) > best.weight:
                best = Split(exp(score), parts)
            if best.weight > _CONVINCING:
                break
        return best

    def _part(self, word: str, span: tuple[int, int], spans: _Spans) -> Part:
        generator, text = self._generator, word[span[0] : span[1]]
        candidates = generator.gather(text, spans.get(span, []), linked=span[1] < len(word))
        if candidates.total < UNTRANSLATED:
            generator.add_prefix_matches(candidates, text)
        return Part(text, generator.rank(candidates))

    def _score(self, part: Part) -> float:
        w = self._generator.weights
        score = w.split_belief * log(_LEAST_BELIEF + 1 - 1 / total_weight(part.candidates))
        score += w.split_length * min(log_length(len(part.text)), 0.0)
        return score + w.split_use * log(1 + self._generator.count(part.text))

    def _spans(self, word: str) -> _Spans:
        length = len(word)
        spans: _Spans = {}
        starts = length - SHORTEST_STEM + 2
        for match in self._rules.rewrite(word, self._trie, _BUDGET, SHORTEST_STEM, starts):
            start, stop = max(match[0] - 1, 0), match[1] - 1
            if stop <= length - SHORTEST_STEM or (stop > length and start):
                spans.setdefault((start, min(stop, length)), []).append(match)
        return spans

    def _paths(self, spans: _Spans, length: int) -> list[_Path]:
        """The most promising splits. Only the first and the last part may be unknown."""
        counts = self._generator.counts
        # The best way to cover word[:cut], and the merit of word[cut:] as the last part
        before = {0: _Path(0.0, 0.0, (0,))}
        after: dict[int, float] = {}
        for (start, end), matches in spans.items():
            if start not in before and start >= _SHORTEST_UNKNOWN_PART:
                before[start] = _Path(_unknown(start), _UNKNOWN_LINK_COST, (0, start))
            elif start not in before and end < length:
                continue
            _, _, kept, number, units = min(matches, key=itemgetter(4))
            cost = units * COST_UNIT
            merit = _PART_MERIT - cost + _LENGTH_MERIT * min(log_length(kept), _LONG)
            merit += _COUNT_MERIT * log(counts[number] or 1)
            if end == length:
                after[start] = merit
                continue
            path = before[start]
            if end not in before or path.merit + merit > before[end].merit:
                before[end] = _Path(path.merit + merit, path.link_cost + cost, (*path.cuts, end))
        paths = [
            _Path(
                path.merit + after.get(cut, _unknown(length - cut)),
                path.link_cost,
                (*path.cuts, length),
            )
            for cut, path in before.items()
            if cut and (cut in after or length - cut >= _SHORTEST_UNKNOWN_PART)
        ]
        paths.sort(reverse=True)
        return [path for path in paths[:_SPLITS_TRIED] if path.merit >= paths[0].merit - _MARGIN]


def _unknown(length: int) -> float:
    return _UNKNOWN_MERIT + _UNKNOWN_LETTER_MERIT * length
