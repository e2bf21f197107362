"""What the methods need from a translator."""

from collections.abc import Iterable, Sequence, Set
from typing import Any, NamedTuple, Protocol

import numpy as np

from clir.errors import InputError

# Names of weight sets. One that a system lacks falls back to those after it.
RETRIEVAL, QUERY, SENTENCE = WEIGHT_SETS = ("retrieval", "query", "sentence")
RECOVERY_METHODS = frozenset({"stem", "accents", "compound", "typo", "cognate"})
# What a translator can go without: each method, or all of them.
RECOVERY_PARTS = RECOVERY_METHODS | {"recovery"}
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

    @classmethod
    def of(cls, text: str, translations: str | Iterable[str]) -> "Translation":
        """From plain texts, best first. Each is taken as e times less likely than the last."""
        texts = [translations] if isinstance(translations, str) else dict.fromkeys(translations)
        hypotheses = tuple(Hypothesis(each, float(-rank)) for rank, each in enumerate(texts))
        return cls(tuple(text.split()), hypotheses or (Hypothesis("", 0.0),))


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


class WordCounts(NamedTuple):
    """How often each word of a `Vocabulary` occurs in the parallel text, by its id."""

    vocabulary: Any
    counts: np.ndarray


class Translator(Protocol):
    """Safe to call from several threads. Only `translate` is required; the rest are defaults."""

    # ISO 639-1 codes, or empty if unknown.
    source_language: str = ""
    target_language: str = ""
    # True if `alternatives` gives any.
    has_lexicon: bool = False
    # True if it holds no connection or native thread, so that the process may fork.
    self_contained: bool = False

    def translate(self, text: str, n: int = 1) -> Translation: ...

    def alternatives(self, source: Sequence[str]) -> list[SourceWord]:
        """For the tokens of `Translation.source`. Operators and punctuation get no entry."""
        return []

    def translate_sentence(self, text: str, n: int = 1, tokenized: bool = False) -> Translation:
        """For running text, where no word is an operator. Spaces part `tokenized` text."""
        return self.translate(text, n)

    def recase(
        self, hypothesis: Hypothesis, source: Sequence[str], surface: Sequence[str]
    ) -> list[str] | None:
        """Its tokens with capitals and hyphens, or None if the target language's are unknown.

        `source` is `Translation.source`, and `surface` the same tokens as they were written.
        """
        return None

    def word_counts(self) -> tuple[WordCounts, WordCounts] | None:
        """Of the source and the target language, if it was trained by clir."""
        return None

    def with_weight_set(self, name: str) -> "Translator":
        """The translator for another task, such as `sentence`, if it has weights for each."""
        return self

    def without(self, methods: Set[str]) -> "Translator":
        """The translator without some of `RECOVERY_PARTS`."""
        raise InputError(
            f"this translator recovers no words, so '{min(methods)}' cannot be left out"
        )
