"""Generate and weigh the candidate translations of one word, without splitting it."""

from collections.abc import Mapping
from math import exp, log
from operator import itemgetter

import numpy as np

from clir.text.normalize import fold
from clir.translate.recover.candidates import Candidate, CandidateWeights
from clir.translate.recover.lists import TextLists
from clir.translate.recover.prefixes import prefix_matches
from clir.translate.recover.rules import Match, open_rules
from clir.translate.recover.search import COST_UNIT
from clir.translate.recover.spelling import TYPO_COST
from clir.translate.recover.targets import Targets
from clir.translate.recover.trie import is_plain_word
from clir.translate.recover.weights import Weights
from clir.translate.system import System

SHORTEST_STEM = 3
LONGEST_ABBREVIATION = 5
# A word this frequent in the parallel text gets no cognates, other forms or corrections.
COMMON = 12
# Spelling corrections are tried only while the candidates' total weight is below this.
_DOUBTFUL = 3.0
# Likewise for prefix matches, the last resort.
UNTRANSLATED = 1.0
_FORM_BUDGET = 2.5
_COGNATE_BUDGET = 2.0  # and 1 for each letter
_LARGEST_COGNATE_BUDGET = 13.0
_MOST_BORROWED = 6
_MOST_COGNATES = 5
_LEAST_COPY = 0.015
_LEAST_BORROWED = 0.1
_LEAST_EXPANDED = 0.25
_USUAL_LENGTH = 7


class CandidateGenerator:
    """A candidate's weight is its odds relative to the case that no candidate is right."""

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

    def gather(
        self, word: str, forms: list[Match] | None = None, linked: bool = False
    ) -> CandidateWeights:
        """The candidates from every method that applies, except prefix matches.

        For a part of a compound, `forms` are the known words that the splitter matched it to,
        and `linked` means that another part follows.
        """
        w, candidates = self.weights, CandidateWeights()
        number = self.vocabulary.id(word)
        count = self.counts[number] if number else 0
        if count:
            candidates.add(self.senses[number], exp(w.own + w.own_count * log(count)), "lexicon")
        if linked and forms:
            scored = [(w.link_cost * COST_UNIT * units, n) for _, _, _, n, units in forms]
            self._borrow(candidates, scored, number, w.link, "stem")
        if count < COMMON and is_plain_word(word):
            if "cognate" not in self.without and len(word) > SHORTEST_STEM:
                self._add_cognates(candidates, word)
            if "stem" not in self.without and not linked:
                self._add_forms(candidates, word, number, forms)
            doubtful = forms is None and not count and candidates.total < _DOUBTFUL
            if "typo" not in self.without and doubtful and len(word) > SHORTEST_STEM:
                self._add_corrections(candidates, word)
        self._add_synonyms(candidates)
        if count < COMMON or len(word) <= LONGEST_ABBREVIATION:
            self._add_copy(candidates, word, count)
        return candidates

    def add_prefix_matches(self, candidates: CandidateWeights, word: str) -> None:
        if "stem" in self.without or not is_plain_word(word):
            return
        w, length = self.weights, len(word)
        scored = [
            (
                w.prefix_shared * log_length(shared)
                + w.prefix_dropped * (length - shared)
                + w.prefix_added * added,
                number,
            )
            for number, shared, added in prefix_matches(word, self._trie)
        ]
        self._borrow(candidates, scored, self.vocabulary.id(word), w.prefix, "stem")

    def rank(self, candidates: CandidateWeights) -> list[Candidate]:
        """Heaviest first, after reweighting each candidate by its collection frequency."""
        slope, unused, use_of = self.weights.use, self.weights.unused, self.targets.use
        ranked = []
        for text, weight in candidates.weights.items():
            use = use_of(text)
            weight *= exp(unused if use is None else slope * use)
            ranked.append((weight, text, candidates.origins[text]))
        ranked.sort(reverse=True)
        return ranked

    def _add_forms(
        self, candidates: CandidateWeights, word: str, own: int, forms: list[Match] | None
    ) -> None:
        w = self.weights
        if forms is None:
            forms = self._forms.rewrite(word, self._trie, _FORM_BUDGET, SHORTEST_STEM)
        scored = [
            (w.form_cost * COST_UNIT * units + w.form_kept * log_length(kept), number)
            for _, _, kept, number, units in forms
        ]
        self._borrow(candidates, scored, own, w.form, "stem")

    def _add_corrections(self, candidates: CandidateWeights, word: str) -> None:
        w = self.weights
        matches = self._typos.rewrite(word, self._trie, 1.5 * TYPO_COST)
        scored = [(w.typo_count * log(self.counts[n] or 1), n) for _, _, _, n, _ in matches]
        self._borrow(candidates, scored, 0, w.typo + w.typo_length * log_length(len(word)), "typo")

    def _borrow(
        self,
        candidates: CandidateWeights,
        scored: list[tuple[float, int]],
        own: int,
        base: float,
        origin: str,
    ) -> None:
        """Add the translations of the best-scored source words, except the word itself (`own`)."""
        for score, number in sorted(scored, reverse=True)[:_MOST_BORROWED]:
            scale = exp(base + score)
            if scale < _LEAST_BORROWED * candidates.total:
                break
            if number != own:
                candidates.add(self.senses[number], scale, origin)

    def _add_cognates(self, candidates: CandidateWeights, word: str) -> None:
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
        candidates.add(found, exp(w.cognate + w.cognate_length * log_length(length)), "cognate")

    def _add_copy(self, candidates: CandidateWeights, word: str, count: int) -> None:
        w, copy = self.weights, fold(word)
        # Only a number holds a comma, and the target language may write a point for it.
        if self.targets.has(copy) or (
            "," in copy and self.targets.has(copy := copy.replace(",", "."))
        ):
            score = w.copy + w.copy_length * log_length(len(word)) + w.copy_count * log(1 + count)
            weight = max(exp(score), _LEAST_COPY * (candidates.total + 1))
            candidates.add([(copy, 1.0)], weight, "copy")

    def _add_synonyms(self, candidates: CandidateWeights) -> None:
        """Other ways to say the leading candidates, such as `flaxseed` for `flax seed`."""
        w, least = self.weights, _LEAST_EXPANDED * candidates.total
        for text, weight in [item for item in candidates.weights.items() if item[1] > least]:
            if " " not in text:
                synonyms = self._synonyms[self._target_id(text)]
                candidates.add(synonyms, weight * exp(w.synonym), "synonym")
            elif self.targets.has(joined := text.replace(" ", "")):
                candidates.add([(joined, weight)], exp(w.joined), "synonym")


def log_length(length: int) -> float:
    return log(length / _USUAL_LENGTH)
