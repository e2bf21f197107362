"""Gather and weigh the candidate translations of one word, taken whole."""

import heapq
import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from clir.text.normalize import fold
from clir.translate.recover.lists import TextLists
from clir.translate.recover.rules import open_rules
from clir.translate.recover.search import COST_UNIT
from clir.translate.recover.spelling import TYPO_COST
from clir.translate.recover.targets import Targets
from clir.translate.recover.trie import is_plain_word
from clir.translate.recover.weights import Weights
from clir.translate.vocabulary import Vocabulary

SHORTEST_STEM = 3
FORM_BUDGET = 3.0
# The parallel text alone settles the meaning of a word that it holds this often.
COMMON = 200
_MOST_FORMS = 6
_EXPANDED = 3
_MOST_COGNATES = 5
_BORROWED_SENSES = 5
_SHORTEST_TYPO = 4
_USUAL_LENGTH = 7


class Candidate(NamedTuple):
    weight: float
    text: str
    origin: str


class Evidence:
    """Weights are odds against the word having none of these translations."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        target: Vocabulary,
        counts: np.ndarray,
        arrays: Mapping[str, np.ndarray],
        targets: Targets,
        weights: Weights,
        without: frozenset[str],
    ) -> None:
        self.vocabulary, self.targets, self.weights = vocabulary, targets, weights
        self.counts = counts.data
        self.without = without
        self._trie = arrays["source_trie"]
        self._forms = open_rules(arrays, "forms")
        self._typos = open_rules(arrays, "typos")
        self._cognates = open_rules(arrays, "cognates")
        self.senses = TextLists(arrays, "senses")
        self._synonyms = TextLists(arrays, "synonyms")
        self._target_id = target.id

    def candidates(self, word: str, *, typed: bool = True) -> list[Candidate]:
        """Heaviest first. A part of a compound was not `typed`, so it has no typing errors."""
        w = self.weights
        number = self.vocabulary.id(word)
        count = self.counts[number] if number else 0
        found = []
        if count:
            found += self._borrow(number, w.own + w.own_count * math.log(count), "lexicon", None)
        if count < COMMON and is_plain_word(word):
            if "stem" not in self.without:
                found += self._other_forms(word, number)
            if "cognate" not in self.without and len(word) > SHORTEST_STEM:
                found += self._like_spellings(word)
            if "typo" not in self.without and typed and not count and len(word) >= _SHORTEST_TYPO:
                found += self._corrections(word)
        copy = fold(word)
        if copy and self.targets.use(copy) is not None:
            score = (
                w.copy + w.copy_length * log_length(len(word)) + w.copy_count * math.log1p(count)
            )
            found.append((math.exp(score), copy, "copy"))
        return self._merge(found)

    def count(self, word: str) -> int:
        """How often the parallel text holds a word."""
        number = self.vocabulary.id(word)
        return self.counts[number] if number else 0

    def _borrow(
        self, number: int, score: float, origin: str, most: int | None = _BORROWED_SENSES
    ) -> list[tuple[float, str, str]]:
        scale = math.exp(score)
        return [(scale * weight, text, origin) for text, weight in self.senses[number][:most]]

    def _other_forms(self, word: str, own: int) -> list[tuple[float, str, str]]:
        w = self.weights
        matches = self._forms.rewrite(word, self._trie, FORM_BUDGET, SHORTEST_STEM)
        scored = [
            (
                w.form_cost * cost * COST_UNIT
                + w.form_count * math.log(self.counts[number] or 1)
                + w.form_kept * log_length(kept),
                number,
            )
            for _, _, kept, number, cost in matches
            if number != own
        ]
        best = heapq.nlargest(_MOST_FORMS, scored)
        return [sense for s, number in best for sense in self._borrow(number, w.form + s, "stem")]

    def _corrections(self, word: str) -> list[tuple[float, str, str]]:
        w = self.weights
        matches = self._typos.rewrite(word, self._trie, 1.5 * TYPO_COST)
        best = heapq.nlargest(_MOST_FORMS, ((self.counts[m[3]] or 1, m[3]) for m in matches))
        score = w.typo + w.typo_length * log_length(len(word))
        return [
            sense
            for count, number in best
            for sense in self._borrow(number, score + w.typo_count * math.log(count), "typo")
        ]

    def _like_spellings(self, word: str) -> list[tuple[float, str, str]]:
        w = self.weights
        matches = self._cognates.rewrite(word, self.targets.trie, min(3.0 + len(word), 14.0))
        score = w.cognate + w.cognate_length * log_length(len(word))
        found = []
        for cost, number in heapq.nsmallest(_MOST_COGNATES, ((m[4], m[3]) for m in matches)):
            text = self.targets.word(number)
            use = w.cognate_use * (
                self.targets.use(text) or 0.0
            ) + w.cognate_rate * cost * COST_UNIT / len(word)
            found.append(
                (math.exp(score + w.cognate_cost * cost * COST_UNIT + use), text, "cognate")
            )
        return found

    def _merge(self, found: list[tuple[float, str, str]]) -> list[Candidate]:
        """Add up the evidence for each text, under the name of its strongest source."""
        totals: dict[str, float] = {}
        origins: dict[str, str] = {}
        for weight, text, origin in sorted(found):
            totals[text] = totals.get(text, 0.0) + weight
            origins[text] = origin
        w = self.weights
        for text in heapq.nlargest(_EXPANDED, totals, key=totals.__getitem__):
            weight = totals[text]
            if " " in text:
                related = [(text.replace(" ", ""), math.exp(w.joined - w.synonym))]
                related *= self.targets.use(related[0][0]) is not None
            else:
                related = self._synonyms[self._target_id(text)]
            for other, share in related:
                totals[other] = totals.get(other, 0.0) + weight * share * math.exp(w.synonym)
                origins.setdefault(other, "synonym")
        merged = []
        for text, weight in totals.items():
            use = self.targets.use(text)
            score = w.unused if use is None else w.use * use
            merged.append(Candidate(weight * math.exp(score), text, origins[text]))
        merged.sort(reverse=True)
        return merged


def log_length(length: int) -> float:
    return math.log(length / _USUAL_LENGTH)
