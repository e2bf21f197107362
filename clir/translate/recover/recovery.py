"""Scored translations for every source word, whether or not the parallel text holds it."""

import math
from collections.abc import Sequence, Set
from functools import cached_property, lru_cache
from typing import Any

from clir.errors import InputError
from clir.runtime.pickling import by_reopening
from clir.text.operators import OPERATORS
from clir.translate.decode.span_option import SpanOption
from clir.translate.recover.candidates import total_weight
from clir.translate.recover.compounds import Part
from clir.translate.recover.generator import COMMON
from clir.translate.recover.reader import Reader, Reading
from clir.translate.recover.targets import Collection, CollectionTargets, SystemTargets, Targets
from clir.translate.recover.weights import WEIGHTS
from clir.translate.system import System
from clir.translation import RECOVERY_METHODS, Alternative, SourceWord

PREFIX = "recover_"
_MOST_ALTERNATIVES = 6
_LEAST_ALTERNATIVE = 0.005
_MOST_OPTIONS = 4
# Options below this share of the best one's probability are dropped. The language model would
# choose them just for being short and common.
_OPTION_RATIO = 0.3
_PART_COPY = 0.1
# The probability that a word is a name, to be copied, if all its candidates are wrong. It is lower
# in a search, where copying a word that the collection lacks retrieves nothing.
_NAME_SHARE = 0.4
_NAME_SHARE_IN_SEARCH = 0.1


class Recovery:
    """`collection` gives the searched collection's words and their counts, when first needed.

    Without it, cognates come from the system's own target vocabulary. The readings of the last
    `remembered` words are kept.
    """

    def __init__(
        self,
        system: System,
        collection: Collection | None = None,
        without: Set[str] = frozenset(),
        remembered: int = 4096,
    ) -> None:
        if unknown := sorted(without - RECOVERY_METHODS):
            names = ", ".join(sorted(RECOVERY_METHODS))
            raise InputError(f"no recovery method is called {unknown[0]!r}; there are {names}")
        self.system, self.collection = system, collection
        self.without = frozenset(without)
        # A search asks about each word twice: for options, and then for alternatives.
        self.readings = lru_cache(remembered)(lambda word: self.reader.readings(word))

    def __reduce__(self) -> tuple[Any, ...]:
        return by_reopening(Recovery, self.system, self.collection, self.without)

    @cached_property
    def reader(self) -> Reader:
        system = self.system
        arrays = {name.removeprefix(PREFIX): array for name, array in system.extras.items()}
        targets: Targets = (
            CollectionTargets(*self.collection(), system.target_language)
            if self.collection
            else SystemTargets(system.target, arrays)
        )
        return Reader(system, arrays, targets, WEIGHTS, self.without)

    def respell(self, tokens: Sequence[str], text: str = "") -> list[str]:
        """The tokens with missing accents put back.

        An abbreviation that is spelt like an ordinary word (German `ALS`) comes back in capitals,
        so that the lower-case phrase tables do not translate it. `text` is the input as typed.
        """
        return self.reader.respeller.respell(tokens, text)

    def alternatives(self, tokens: Sequence[str]) -> list[SourceWord]:
        """Each word's translations. Probabilities sum to less than one, as all may be wrong."""
        return [
            SourceWord(part.text, position, _alternatives(part), belief)
            for position, token in enumerate(tokens)
            if token.isalpha() or any(map(str.isalnum, token))
            if token not in OPERATORS
            for belief, parts in self.readings(token)
            for part in parts
        ]

    def options(self, tokens: Sequence[str]) -> list[SpanOption]:
        """For the decoder: translations of unknown and rare words."""
        count = self.reader.generator.count
        name_share = _NAME_SHARE_IN_SEARCH if self.collection else _NAME_SHARE
        return [
            SpanOption(position, position + 1, tuple(text.split()), math.log(probability))
            for position, token in enumerate(tokens)
            if count(token) < COMMON
            for probability, text in _options(self.readings(token), name_share)
        ]


def _alternatives(part: Part) -> tuple[Alternative, ...]:
    total = total_weight(part.candidates)
    least = _LEAST_ALTERNATIVE * total
    return tuple(
        [
            Alternative(text, weight / total, origin)
            for place, (weight, text, origin) in enumerate(part.candidates)
            if origin == "copy" or (place < _MOST_ALTERNATIVES and weight >= least)
        ]
    )


def _options(readings: list[Reading], name_share: float) -> list[tuple[float, str]]:
    """Probabilities and texts. Empty if the word is probably a name, which the decoder copies."""
    options: dict[str, float] = {}
    for belief, parts in readings:
        for probability, text in _phrases(parts):
            options[text] = options.get(text, 0.0) + belief * probability
    best = sorted(zip(options.values(), options, strict=True), reverse=True)[:_MOST_OPTIONS]
    if not best or best[0][0] < name_share * (1 - sum(options.values())):
        return []
    return [(p, text) for p, text in best if p >= _OPTION_RATIO * best[0][0]]


def _phrases(parts: list[Part]) -> list[tuple[float, str]]:
    """The likeliest ways to translate the parts in turn. One part of several may be copied."""
    phrases = [(1.0, "")]
    for part in parts:
        total = total_weight(part.candidates)
        choices = [(weight / total, text) for weight, text, _ in part.candidates[:_MOST_OPTIONS]]
        if len(parts) == 1:
            return choices
        choices.append((_PART_COPY / total, part.text))
        longer = [(p * q, f"{phrase} {text}") for p, phrase in phrases for q, text in choices]
        phrases = sorted(longer, reverse=True)[:_MOST_OPTIONS]
    return [(probability, phrase.lstrip()) for probability, phrase in phrases]
