"""The ways to read one word: whole, as a compound, or as an abbreviation."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from clir.translate.recover.compounds import SHORTEST_COMPOUND, Part, Splitter
from clir.translate.recover.evidence import Evidence, total_weight
from clir.translate.recover.respell import Respeller
from clir.translate.recover.targets import Targets
from clir.translate.recover.trie import is_plain_word
from clir.translate.recover.weights import Weights
from clir.translate.system import System

# The phrase table's own options are enough for a word that the parallel text holds this often.
RARE = 6
# A word with this much weight on the whole is split only if that takes several target words.
_LEAST_BELIEF = 0.05
# The odds that a word in capitals is the target language's abbreviation too
_ABBREVIATION_ODDS = 3.0
NULL = 1.0


class Reading(NamedTuple):
    """The beliefs in a word's readings sum to one."""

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
        self.evidence = Evidence(system, arrays, targets, weights, without)
        self.respeller = Respeller(self.evidence, arrays)
        self._splitter = None if "compound" in without else Splitter(self.evidence, arrays)

    def readings(self, word: str) -> list[Reading]:
        if word.isupper():
            return [Reading(1.0, [self._abbreviation(word.lower())])]
        whole = Part(word, self.evidence.candidates(word))
        if self._splitter and len(word) >= SHORTEST_COMPOUND and is_plain_word(word):
            count = self.evidence.count(word)
            if count < RARE and (split := self._splitter.split(whole, count)):
                belief = split.weight / (split.weight + total_weight(whole.candidates) - 1 + NULL)
                if belief >= _LEAST_BELIEF:
                    return [Reading(1 - belief, [whole]), Reading(belief, split.parts)]
        return [Reading(1.0, [whole])]

    def _abbreviation(self, word: str) -> Part:
        others = [candidate for candidate in self.evidence.candidates(word) if candidate[1] != word]
        return Part(word, [(_ABBREVIATION_ODDS * total_weight(others), word, "copy"), *others])
