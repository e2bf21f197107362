"""Gather and weigh the candidate translations of one word, taken whole."""

from collections.abc import Iterable, Mapping
from math import exp, log
from operator import itemgetter

import numpy as np

from clir.text.normalize import fold
from clir.translate.recover.lists import TextLists
from clir.translate.recover.rules import Match, open_rules
from clir.translate.recover.search import COST_UNIT
from clir.translate.recover.spelling import TYPO_COST
from clir.translate.recover.targets import Targets
from clir.translate.recover.trie import is_plain_word
from clir.translate.recover.weights import Weights
from clir.translate.system import System

SHORTEST_STEM = 3
FORM_BUDGET = 2.5
# The parallel text alone settles the meaning of a word that it holds this often.
COMMON = 40
_MOST_FORMS = 6
_MOST_COGNATES = 5
LONGEST_ABBREVIATION = 5
_COGNATE_BUDGET = 2.0
_LARGEST_BUDGET = 13.0
_DOUBTFUL = 5.0
_LEAST_SHARE = 0.006
_LEAST_COPY = 0.015
_LEAST_BORROWED = 0.1
_LEAST_EXPANDED = 0.2
_SHORTEST_TYPO = 4
_USUAL_LENGTH = 7
_COMMON_USE = 2.0


# A weight, a target text, and the method that proposed it
Candidate = tuple[float, str, str]


class Evidence:
    """Weights are odds against the word having none of these translations."""

    def __init__(
        self,
        system: System,
        arrays: Mapping[str, np.ndarray],
        targets: Targets,
        weights: Weights,
        without: frozenset[str],
    ) -> None:
        self.vocabulary, self.targets, self.weights = system.source, targets, weights
        self.counts = system.lexicon.source_counts.data
        self.without = without
        self._trie = arrays["source_trie"]
        self._forms = open_rules(arrays, "forms")
        self._typos = open_rules(arrays, "typos")
        self._cognates = open_rules(arrays, "cognates")
        self.senses = TextLists(arrays, "senses")
        self._synonyms = TextLists(arrays, "synonyms")
        self._target_id = system.target.id

    def candidates(
        self, word: str, forms: list[Match] | None = None, linked: bool = False
    ) -> list[Candidate]:
        """Heaviest first. A part of a compound brings its `forms`, which may end in a link."""
        w, pool = self.weights, _Pool()
        number = self.vocabulary.id(word)
        count = self.counts[number] if number else 0
        if count:
            pool.add(self.senses[number], exp(w.own + w.own_count * log(count)), "lexicon")
        if linked and forms:
            self._add_linked(pool, forms, number)
        if count < COMMON and is_plain_word(word):
            if "cognate" not in self.without and len(word) > SHORTEST_STEM:
                self._add_cognates(pool, word)
            if "stem" not in self.without and not linked:
                if forms is None:
                    matches = self._forms.rewrite(word, self._trie, FORM_BUDGET, SHORTEST_STEM)
                self._add_forms(pool, matches if forms is None else forms, number)
            doubtful = forms is None and not count and pool.total < _DOUBTFUL
            if "typo" not in self.without and doubtful and len(word) >= _SHORTEST_TYPO:
                self._add_corrections(pool, word)
        self._add_synonyms(pool)
        copy = fold(word)
        if (count < COMMON or len(word) <= LONGEST_ABBREVIATION) and self.targets.has(copy):
            score = w.copy + w.copy_length * log_length(len(word)) + w.copy_count * log(1 + count)
            pool.add([(copy, 1.0)], max(exp(score), _LEAST_COPY * pool.total), "copy")
        return self._in_collection(pool, word)

    def count(self, word: str) -> int:
        """How often the parallel text holds a word."""
        number = self.vocabulary.id(word)
        return self.counts[number] if number else 0

    def _add_forms(self, pool: "_Pool", matches: list[Match], own: int) -> None:
        w, counts = self.weights, self.counts
        scored = [
            (
                w.form_cost * COST_UNIT * units
                + w.form_count * log(counts[number] or 1)
                + w.form_kept * log_length(kept),
                number,
            )
            for _, _, kept, number, units in matches
            if number != own
        ]
        self._borrow(pool, scored, w.form, "stem")

    def _add_linked(self, pool: "_Pool", matches: list[Match], own: int) -> None:
        w = self.weights
        scored = [(w.link_cost * COST_UNIT * units, n) for _, _, _, n, units in matches if n != own]
        self._borrow(pool, scored, w.link, "stem")

    def _add_corrections(self, pool: "_Pool", word: str) -> None:
        w = self.weights
        matches = self._typos.rewrite(word, self._trie, 1.5 * TYPO_COST)
        scored = [(w.typo_count * log(self.counts[n] or 1), n) for _, _, _, n, _ in matches]
        self._borrow(pool, scored, w.typo + w.typo_length * log_length(len(word)), "typo")

    def _borrow(
        self, pool: "_Pool", scored: list[tuple[float, int]], base: float, origin: str
    ) -> None:
        """Add the senses of the best-scored source words."""
        for score, number in sorted(scored, reverse=True)[:_MOST_FORMS]:
            scale = exp(base + score)
            if scale < _LEAST_BORROWED * pool.total:
                break
            pool.add(self.senses[number], scale, origin)

    def _add_cognates(self, pool: "_Pool", word: str) -> None:
        w, length = self.weights, len(word)
        budget = min(_COGNATE_BUDGET + length, _LARGEST_BUDGET)
        matches = self._cognates.rewrite(word, self.targets.trie, budget)
        slope = (w.cognate_cost + w.cognate_rate / length) * COST_UNIT
        found = []
        for _, _, _, number, units in sorted(matches, key=itemgetter(4))[:_MOST_COGNATES]:
            text = self.targets.word(number)
            shorter = max(log(length / len(text)), 0.0)
            found.append((text, exp(slope * units + w.cognate_shorter * shorter)))
        found.sort(key=itemgetter(1), reverse=True)
        pool.add(found, exp(w.cognate + w.cognate_length * log_length(length)), "cognate")

    def _add_synonyms(self, pool: "_Pool") -> None:
        """Other ways to say the leading candidates: `camomile` as `chamomile`, `flax seed` joined."""
        w, least = self.weights, _LEAST_EXPANDED * pool.total
        for text, weight in [item for item in pool.weights.items() if item[1] > least]:
            if " " not in text:
                pool.add(self._synonyms[self._target_id(text)], weight * exp(w.synonym), "synonym")
            elif self.targets.has(joined := text.replace(" ", "")):
                pool.add([(joined, weight)], exp(w.joined), "synonym")

    def _in_collection(self, pool: "_Pool", word: str) -> list[Candidate]:
        """Favour the candidates that documents use."""
        w, use_of, origins = self.weights, self.targets.use, pool.origins
        candidates = []
        for text, weight in pool.weights.items():
            use = use_of(text)
            if use is None:
                score = w.unused + w.unused_identical * (text == word)
            else:
                score = w.use * use + (
                    w.use_common * (use - _COMMON_USE) if use > _COMMON_USE else 0
                )
            candidates.append((weight * exp(score), text, origins[text]))
        candidates.sort(reverse=True)
        return candidates


class _Pool:
    """Adds up the evidence for each text, under the name of its strongest source."""

    __slots__ = ("origins", "total", "weights")

    def __init__(self) -> None:
        self.weights: dict[str, float] = {}
        self.origins: dict[str, str] = {}
        self.total = 0.0

    def add(self, texts: Iterable[tuple[str, float]], scale: float, origin: str) -> None:
        """The texts come heaviest first, and the lightest are left out."""
        weights, total = self.weights, self.total
        for text, weight in texts:
            weight *= scale
            if weight < _LEAST_SHARE * (total + 1):
                break
            before = weights.get(text, 0.0)
            if weight > before:
                self.origins[text] = origin
            weights[text] = before + weight
            total += weight
        self.total = total


def total_weight(candidates: list[Candidate]) -> float:
    """Including the weight of none of them being right."""
    return sum([weight for weight, _, _ in candidates], 1.0)


def log_length(length: int) -> float:
    return log(length / _USUAL_LENGTH)
