"""Gather and weigh the candidate translations of one word, taken whole."""

from collections.abc import Mapping
from math import exp, log
from operator import itemgetter

import numpy as np

from clir.text.normalize import fold
from clir.translate.recover.kin import kin
from clir.translate.recover.lists import TextLists
from clir.translate.recover.pool import Candidate, Pool
from clir.translate.recover.rules import Match, open_rules
from clir.translate.recover.search import COST_UNIT
from clir.translate.recover.spelling import TYPO_COST
from clir.translate.recover.targets import Targets
from clir.translate.recover.trie import is_plain_word
from clir.translate.recover.weights import Weights
from clir.translate.system import System

SHORTEST_STEM = 3
LONGEST_ABBREVIATION = 5
# The parallel text alone settles the meaning of a word that it holds this often.
COMMON = 12
# Typing errors, and then words that merely start alike, are sought only below these weights.
_DOUBTFUL = 3.0
LOST = 1.0
_FORM_BUDGET = 2.5
_COGNATE_BUDGET = 2.0  # and 1 for each letter
_LARGEST_COGNATE_BUDGET = 13.0
_MOST_BORROWED = 6
_MOST_COGNATES = 5
_LEAST_COPY = 0.015
_LEAST_BORROWED = 0.1
_LEAST_EXPANDED = 0.25
_USUAL_LENGTH = 7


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
        self.vocabulary, self.counts = system.source, system.lexicon.source_counts.data
        self.targets, self.weights, self.without = targets, weights, without
        self.senses = TextLists(arrays, "senses")
        self._synonyms = TextLists(arrays, "synonyms")
        self._target_id = system.target.id
        self._trie = arrays["source_trie"]
        self._forms = open_rules(arrays, "forms")
        self._typos = open_rules(arrays, "typos")
        self._cognates = open_rules(arrays, "cognates")

    def count(self, word: str) -> int:
        """How often the parallel text holds a word."""
        number = self.vocabulary.id(word)
        return self.counts[number] if number else 0

    def gather(self, word: str, forms: list[Match] | None = None, linked: bool = False) -> Pool:
        """A part of a compound brings its `forms`; a `linked` one is not the last part."""
        w, pool = self.weights, Pool()
        number = self.vocabulary.id(word)
        count = self.counts[number] if number else 0
        if count:
            pool.add(self.senses[number], exp(w.own + w.own_count * log(count)), "lexicon")
        if linked and forms:
            scored = [(w.link_cost * COST_UNIT * units, n) for _, _, _, n, units in forms]
            self._borrow(pool, scored, number, w.link, "stem")
        if count < COMMON and is_plain_word(word):
            if "cognate" not in self.without and len(word) > SHORTEST_STEM:
                self._add_cognates(pool, word)
            if "stem" not in self.without and not linked:
                self._add_forms(pool, word, number, forms)
            doubtful = forms is None and not count and pool.total < _DOUBTFUL
            if "typo" not in self.without and doubtful and len(word) > SHORTEST_STEM:
                self._add_corrections(pool, word)
        self._add_synonyms(pool)
        if count < COMMON or len(word) <= LONGEST_ABBREVIATION:
            self._add_copy(pool, word, count)
        return pool

    def add_kin(self, pool: Pool, word: str) -> None:
        if "stem" in self.without or not is_plain_word(word):
            return
        w, length = self.weights, len(word)
        scored = [
            (
                w.kin_shared * log_length(shared)
                + w.kin_dropped * (length - shared)
                + w.kin_added * added,
                number,
            )
            for number, shared, added in kin(word, self._trie)
        ]
        self._borrow(pool, scored, self.vocabulary.id(word), w.kin, "stem")

    def rank(self, pool: Pool) -> list[Candidate]:
        """Heaviest first, with favour for the candidates that documents use."""
        slope, unused, use_of = self.weights.use, self.weights.unused, self.targets.use
        candidates = []
        for text, weight in pool.weights.items():
            use = use_of(text)
            weight *= exp(unused if use is None else slope * use)
            candidates.append((weight, text, pool.origins[text]))
        candidates.sort(reverse=True)
        return candidates

    def _add_forms(self, pool: Pool, word: str, own: int, forms: list[Match] | None) -> None:
        w = self.weights
        if forms is None:
            forms = self._forms.rewrite(word, self._trie, _FORM_BUDGET, SHORTEST_STEM)
        scored = [
            (w.form_cost * COST_UNIT * units + w.form_kept * log_length(kept), number)
            for _, _, kept, number, units in forms
        ]
        self._borrow(pool, scored, own, w.form, "stem")

    def _add_corrections(self, pool: Pool, word: str) -> None:
        w = self.weights
        matches = self._typos.rewrite(word, self._trie, 1.5 * TYPO_COST)
        scored = [(w.typo_count * log(self.counts[n] or 1), n) for _, _, _, n, _ in matches]
        self._borrow(pool, scored, 0, w.typo + w.typo_length * log_length(len(word)), "typo")

    def _borrow(
        self, pool: Pool, scored: list[tuple[float, int]], own: int, base: float, origin: str
    ) -> None:
        """Add the senses of the best-scored source words, other than the word's `own`."""
        for score, number in sorted(scored, reverse=True)[:_MOST_BORROWED]:
            scale = exp(base + score)
            if scale < _LEAST_BORROWED * pool.total:
                break
            if number != own:
                pool.add(self.senses[number], scale, origin)

    def _add_cognates(self, pool: Pool, word: str) -> None:
        w, length = self.weights, len(word)
        budget = min(_COGNATE_BUDGET + length, _LARGEST_COGNATE_BUDGET)
        matches = self._cognates.rewrite(word, self.targets.trie, budget)
        slope = (w.cognate_cost + w.cognate_rate / length) * COST_UNIT
        found = []
        for _, _, _, number, units in sorted(matches, key=itemgetter(4))[:_MOST_COGNATES]:
            text = self.targets.word(number)
            shorter = max(log(length / len(text)), 0.0)
            found.append((text, exp(slope * units + w.cognate_shorter * shorter)))
        found.sort(key=itemgetter(1), reverse=True)
        pool.add(found, exp(w.cognate + w.cognate_length * log_length(length)), "cognate")

    def _add_copy(self, pool: Pool, word: str, count: int) -> None:
        w, copy = self.weights, fold(word)
        # Only a number holds a comma, and the target language may write a point for it.
        if self.targets.has(copy) or (
            "," in copy and self.targets.has(copy := copy.replace(",", "."))
        ):
            score = w.copy + w.copy_length * log_length(len(word)) + w.copy_count * log(1 + count)
            pool.add([(copy, 1.0)], max(exp(score), _LEAST_COPY * (pool.total + 1)), "copy")

    def _add_synonyms(self, pool: Pool) -> None:
        """Other ways to say the leading candidates, such as `flaxseed` for `flax seed`."""
        w, least = self.weights, _LEAST_EXPANDED * pool.total
        for text, weight in [item for item in pool.weights.items() if item[1] > least]:
            if " " not in text:
                pool.add(self._synonyms[self._target_id(text)], weight * exp(w.synonym), "synonym")
            elif self.targets.has(joined := text.replace(" ", "")):
                pool.add([(joined, weight)], exp(w.joined), "synonym")


def log_length(length: int) -> float:
    return log(length / _USUAL_LENGTH)
