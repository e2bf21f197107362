"""The ways to read one word: whole, as a compound, or as an abbreviation."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from clir.text.tokenizer import is_literal
from clir.translate.recover.candidates import total_weight
from clir.translate.recover.compounds import SHORTEST_COMPOUND, Part, Split, Splitter
from clir.translate.recover.generator import UNTRANSLATED, CandidateGenerator
from clir.translate.recover.respell import Respeller
from clir.translate.recover.targets import SystemTargets, Targets
from clir.translate.recover.trie import is_plain_word
from clir.translate.recover.weights import Weights
from clir.translate.system import System

# A word this frequent in the parallel text is not split.
_RARE = 4
# Nor is one whose candidates already weigh this much, since no split could compete.
_SETTLED = 15.0
_LEAST_BELIEF = 0.05
# The odds that a word in capitals is the target language's abbreviation too
_ABBREVIATION_ODDS = 3.0
# The weight of "no candidate is right" when a split competes with the whole word. It is below the
# usual 1 because a wrong split harms retrieval less than an untranslated word.
_NONE_WEIGHT = 0.3
_CERTAIN = 1e3


class Reading(NamedTuple):
    """A word taken whole or in parts. `belief` is the probability of this reading."""

    belief: float
    parts: list[Part]


class Reader:
    def __init__(
        self,
        system: System,
        arrays: Mapping[str, np.ndarray],
        targets: Targets,
        weights: Weights,
        without: frozenset[str],
    ) -> None:
        self.generator = CandidateGenerator(system, arrays, targets, weights, without)
        self.respeller = Respeller(self.generator, arrays, SystemTargets(system.target, arrays))
        self._splitter = None if "compound" in without else Splitter(self.generator, arrays)

    def readings(self, word: str) -> list[Reading]:
        if is_literal(word):
            return [Reading(1.0, [Part(word.lower(), [(_CERTAIN, word.lower(), "copy")])])]
        if word.isupper():
            return [Reading(1.0, [self._abbreviation(word.lower())])]
        generator = self.generator
        candidates = generator.gather(word)
        split = self._split(word) if candidates.total < _SETTLED else None
        weight = split.weight if split else 0.0
        if candidates.total + weight < UNTRANSLATED:
            generator.add_prefix_matches(candidates, word)
        whole = Part(word, generator.rank(candidates))
        if split:
            belief = weight / (weight + total_weight(whole.candidates) - 1 + _NONE_WEIGHT)
            if belief >= _LEAST_BELIEF:
                return [Reading(1 - belief, [whole]), Reading(belief, split.parts)]
        return [Reading(1.0, [whole])]

    def _split(self, word: str) -> Split | None:
        if self._splitter and len(word) >= SHORTEST_COMPOUND and is_plain_word(word):
            count = self.generator.count(word)
            return self._splitter.split(word, count) if count < _RARE else None
        return None

    def _abbreviation(self, word: str) -> Part:
        others = [c for c in self.generator.rank(self.generator.gather(word)) if c[1] != word]
        return Part(word, [(_ABBREVIATION_ODDS * total_weight(others), word, "copy"), *others])
