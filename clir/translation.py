"""What the methods need from a translator."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np

NO_VALUES = np.empty(0)
NO_SPANS = np.empty((0, 4), np.int32)


class Hypothesis(NamedTuple):
    """One translation. Its text is tokens joined by spaces; only operators are in upper case."""

    text: str
    score: float
    feature_names: tuple[str, ...] = ()
    feature_values: np.ndarray = NO_VALUES
    # A row for each phrase: source start, source end, target start, target end; ends inclusive.
    alignment: np.ndarray = NO_SPANS

    @property
    def features(self) -> dict[str, float]:
        return dict(zip(self.feature_names, self.feature_values.tolist(), strict=True))


class Translation(NamedTuple):
    """The distinct hypotheses for one text, best first. There is always at least one."""

    source: tuple[str, ...]
    hypotheses: tuple[Hypothesis, ...]
    # Source words that the best hypothesis copies because nothing translates them.
    untranslated: tuple[str, ...] = ()


class Translator(Protocol):
    """Safe to call from several threads. A language is an ISO 639-1 code, or empty if unknown."""

    @property
    def source_language(self) -> str: ...

    @property
    def target_language(self) -> str: ...

    def translate(self, text: str, n: int = 1) -> Translation: ...


class Alternative(NamedTuple):
    """One or more target words for a source word, and the method that proposed them."""

    text: str
    probability: float
    origin: str


class SourceWord(NamedTuple):
    """The alternatives for the source token at `position`, most probable first.

    A compound gives one entry for itself and one for each part; `weight` is the belief in that
    reading.
    """

    text: str
    position: int
    alternatives: tuple[Alternative, ...]
    weight: float = 1.0


@runtime_checkable
class LexicalTranslator(Translator, Protocol):
    """A translator that also offers alternatives word by word."""

    def alternatives(self, source: Sequence[str]) -> list[SourceWord]:
        """For the tokens of `Translation.source`. Operators and punctuation get no entry."""
