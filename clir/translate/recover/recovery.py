"""Scored translations for every source word, whether or not the parallel text holds it."""

import math
from collections.abc import Iterator, Sequence, Set
from functools import cached_property
from typing import NamedTuple

from clir.errors import InputError
from clir.text.operators import OPERATORS
from clir.translate.decode.span_option import SpanOption
from clir.translate.recover.accents import Respeller
from clir.translate.recover.compounds import SHORTEST_COMPOUND, Part, Splitter
from clir.translate.recover.evidence import Candidate, Evidence
from clir.translate.recover.targets import Collection, CollectionTargets, SystemTargets, Targets
from clir.translate.recover.trie import is_plain_word
from clir.translate.recover.weights import WEIGHTS, Weights
from clir.translate.system import System
from clir.translation import Alternative, SourceWord

METHODS = frozenset({"stem", "accents", "compound", "typo", "cognate"})
PREFIX = "recover_"
# The phrase table's own options are enough for a word that the parallel text holds this often.
_RARE = 10
_RARE_COMPOUND = 20
_MOST_ALTERNATIVES = 10
_MOST_OPTIONS = 6
_LEAST_PROBABILITY = 0.005
_LEAST_BELIEF = 0.03


class Reading(NamedTuple):
    """A word taken whole, or as a compound; a word's beliefs sum to one."""

    belief: float
    parts: list[Part]


class _Tools(NamedTuple):
    evidence: Evidence
    respeller: Respeller
    splitter: Splitter


class Recovery:
    """`collection` gives the searched collection's words and their counts, when first needed.

    Without it, cognates come from the system's own target vocabulary.
    """

    def __init__(
        self,
        system: System,
        collection: Collection | None = None,
        without: Set[str] = frozenset(),
        weights: Weights = WEIGHTS,
    ) -> None:
        if unknown := sorted(without - METHODS):
            names = ", ".join(sorted(METHODS))
            raise InputError(f"no recovery method is called {unknown[0]!r}; there are {names}")
        self.system, self.collection = system, collection
        self.without, self.weights = frozenset(without), weights

    def respell(self, tokens: Sequence[str]) -> list[str]:
        """The same number of tokens, with missing accents put back."""
        return list(tokens) if "accents" in self.without else self._tools.respeller.respell(tokens)

    def alternatives(self, tokens: Sequence[str]) -> list[SourceWord]:
        """Probabilities sum to less than one by the chance that every alternative is wrong."""
        return [
            SourceWord(part.text, position, _alternatives(part.candidates), reading.belief)
            for position, token in enumerate(tokens)
            if token not in OPERATORS and any(map(str.isalnum, token))
            for reading in self.readings(token)
            for part in reading.parts
        ]

    def options(self, tokens: Sequence[str]) -> list[SpanOption]:
        """For the decoder: translations of unknown and rare words, and copies of any word."""
        return [
            SpanOption(position, position + 1, tuple(text.split()), math.log(probability))
            for position, token in enumerate(tokens)
            for probability, text in self._options(token)
        ]

    def readings(self, word: str) -> list[Reading]:
        evidence, _, splitter = self._tools
        whole = Part(word, evidence.candidates(word))
        count = evidence.count(word)
        splittable = count < _RARE_COMPOUND and len(word) >= SHORTEST_COMPOUND
        if splittable and "compound" not in self.without and is_plain_word(word):
            split = splitter.split(whole, count)
            if split:
                belief = split.weight / (split.weight + _total(whole.candidates))
                if belief >= _LEAST_BELIEF:
                    return [Reading(1 - belief, [whole]), Reading(belief, split.parts)]
        return [Reading(1.0, [whole])]

    def _options(self, word: str) -> list[tuple[float, str]]:
        evidence = self._tools.evidence
        count = evidence.count(word)
        if count >= _RARE:
            return []
        options: dict[str, float] = {}
        for reading in self.readings(word):
            for probability, text in _phrases(reading.parts):
                options[text] = options.get(text, 0.0) + reading.belief * probability
        best = sorted(((p, text) for text, p in options.items()), reverse=True)[:_MOST_OPTIONS]
        return [(min(p, 1.0), text) for p, text in best if p >= _LEAST_PROBABILITY]

    @cached_property
    def _tools(self) -> _Tools:
        system = self.system
        arrays = {name.removeprefix(PREFIX): array for name, array in system.extras.items()}
        targets: Targets = (
            CollectionTargets(*self.collection(), system.target_language)
            if self.collection
            else SystemTargets(system.target, arrays)
        )
        counts = system.lexicon.source_counts
        evidence = Evidence(
            system.source, system.target, counts, arrays, targets, self.weights, self.without
        )
        return _Tools(evidence, Respeller(evidence, arrays), Splitter(evidence, arrays))


def _total(candidates: list[Candidate]) -> float:
    return 1.0 + sum(candidate.weight for candidate in candidates)


def _alternatives(candidates: list[Candidate]) -> tuple[Alternative, ...]:
    total = _total(candidates)
    return tuple(
        Alternative(text, weight / total, origin)
        for weight, text, origin in candidates[:_MOST_ALTERNATIVES]
        if weight >= _LEAST_PROBABILITY * total
    )


def _phrases(parts: list[Part]) -> Iterator[tuple[float, str]]:
    """The likeliest ways to translate the parts in turn. A part with no translation is copied."""
    phrases = [(1.0, "")]
    for part in parts:
        total = _total(part.candidates)
        choices = [(weight / total, text) for weight, text, _ in part.candidates[:_MOST_OPTIONS]]
        choices.append((0.5 / total, part.text))
        longer = [(p * q, f"{phrase} {text}") for p, phrase in phrases for q, text in choices]
        phrases = sorted(longer, reverse=True)[:_MOST_OPTIONS]
    return ((probability, phrase.lstrip()) for probability, phrase in phrases)
