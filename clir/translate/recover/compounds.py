"""Read a word as a compound of known words, their other forms, and cognates."""

import heapq
import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from clir.translate.recover.evidence import (
    SHORTEST_STEM,
    Candidate,
    Evidence,
    log_length,
)
from clir.translate.recover.rules import open_rules
from clir.translate.recover.search import COST_UNIT

SHORTEST_COMPOUND = 2 * SHORTEST_STEM
_BUDGET = 4.7
_SPLITS_TRIED = 3
_SHORTEST_UNKNOWN_PART = 5
# The rough merit of a part, which only decides the splits that are weighed in full
_PART_MERIT = -2.0
_LENGTH_MERIT = 2.0
_COUNT_MERIT = 0.25
_UNKNOWN_MERIT = -4.5
_UNKNOWN_LINK_COST = 2.0
_AGREEING = 5
_LEAST_BELIEF = 0.05


class Part(NamedTuple):
    text: str
    candidates: list[Candidate]


class Split(NamedTuple):
    """`weight` is on the scale of the whole word's candidates."""

    weight: float
    parts: list[Part]


class _Path(NamedTuple):
    merit: float
    link_cost: float
    texts: tuple[str, ...]


class Splitter:
    def __init__(self, evidence: Evidence, arrays: Mapping[str, np.ndarray]) -> None:
        self._evidence = evidence
        self._trie = arrays["source_trie"]
        self._rules = open_rules(arrays, "parts")

    def split(self, whole: Part, count: int) -> Split | None:
        """The best reading of a word that the parallel text holds `count` times."""
        w = self._evidence.weights
        parts: dict[str, Part] = {}
        best = None
        meanings = (
            {word[:_AGREEING] for _, text, _ in whole.candidates[:4] for word in text.split()}
            if count
            else set()
        )
        for path in self._paths(whole.text):
            score = w.split + w.split_cost * path.link_cost + w.split_count * math.log1p(count)
            score += w.split_parts * (len(path.texts) - 2)
            for text in path.texts:
                if text not in parts:
                    parts[text] = Part(text, self._evidence.candidates(text, typed=False))
                total = sum(candidate.weight for candidate in parts[text].candidates)
                score += w.split_belief * math.log(_LEAST_BELIEF + total / (total + 1))
                agreeing = any(
                    text[:_AGREEING] in meanings for _, text, _ in parts[text].candidates[:3]
                )
                score += w.split_agreement * agreeing
                score += w.split_length * min(log_length(len(text)), 0.0)
            if best is None or math.exp(score) > best.weight:
                best = Split(math.exp(score), [parts[text] for text in path.texts])
        return best

    def _paths(self, word: str) -> list[_Path]:
        """The most promising splits. Only the first or the last part may be unknown."""
        length, evidence = len(word), self._evidence
        starts = length - SHORTEST_STEM + 2
        # The best way to cover word[:cut], and the merit of word[cut:] as the last part
        before = {0: _Path(0.0, 0.0, ())}
        after: dict[int, float] = {}
        for start, stop, kept, number, units in self._rules.rewrite(
            word, self._trie, _BUDGET, SHORTEST_STEM, starts
        ):
            start, stop, cost = max(start - 1, 0), stop - 1, units * COST_UNIT
            merit = _PART_MERIT - cost + _LENGTH_MERIT * min(log_length(kept), 0.3)
            merit += _COUNT_MERIT * math.log(evidence.counts[number] or 1)
            if stop > length:
                if start and merit > after.get(start, -math.inf):
                    after[start] = merit
            elif start in before and stop <= length - SHORTEST_STEM:
                path = before[start]
                if stop not in before or path.merit + merit > before[stop].merit:
                    texts = (*path.texts, evidence.vocabulary.word(number))
                    before[stop] = _Path(path.merit + merit, path.link_cost + cost, texts)

        paths = []
        for cut in (before.keys() | after.keys()) - {0}:
            if (cut in before or cut >= _SHORTEST_UNKNOWN_PART) and (
                cut in after or length - cut >= _SHORTEST_UNKNOWN_PART
            ):
                path = before.get(cut) or _Path(_UNKNOWN_MERIT, _UNKNOWN_LINK_COST, (word[:cut],))
                merit = path.merit + after.get(cut, _UNKNOWN_MERIT)
                paths.append(_Path(merit, path.link_cost, (*path.texts, word[cut:])))
        return heapq.nlargest(_SPLITS_TRIED, paths)
