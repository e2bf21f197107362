"""What a text became, as it is shown: the query, the translation and the other hypotheses."""

from typing import Any, NamedTuple

from clir.context import QueryContext
from clir.query import Query
from clir.runtime.lazy import lazy
from clir.search.strategies.strategy import Strategy
from clir.search.surface_words import surface_words
from clir.translation import Hypothesis


class Candidate(NamedTuple):
    """A hypothesis, with its predicted P@10 and features if there is a reranker."""

    hypothesis: Hypothesis
    predicted: float | None
    features: dict[str, float]


class Rewrite:
    """Each attribute but `query` is worked out only if it is asked for."""

    def __init__(
        self, context: QueryContext, query: Query, strategy: Strategy, forced: str | None
    ) -> None:
        self.context, self.query = context, query
        self._strategy, self._forced = strategy, forced

    def __repr__(self) -> str:
        return f"Rewrite(translation={self.translation!r}, query={self.query!r})"

    def __getstate__(self) -> dict[str, Any]:
        """A pickled result stands alone, without the index and the models."""
        return {
            "query": self.query,
            "translation": self.translation,
            "reranked": self.reranked,
            "untranslated": self.untranslated,
            "candidates": self.candidates,
            "words": self.words,
        }

    @lazy
    def translation(self) -> str:
        """The user's own translation, or else the hypothesis that the strategy shows."""
        if self._forced is not None:
            return self._forced
        return self.context.hypotheses[self._strategy.shown(self.context)].text

    @lazy
    def reranked(self) -> str:
        """As `translation`, but the reranker's choice under every strategy except `first-best`."""
        if self._forced is not None or not self._strategy.uses_reranker:
            return self.translation
        return self.context.hypotheses[self.context.best].text

    @lazy
    def untranslated(self) -> tuple[str, ...]:
        """Source words that nothing translates, and that the translation therefore copies."""
        shown = self.translation.split()
        return tuple(word for word in self.context.translation.untranslated if word in shown)

    @lazy
    def candidates(self) -> list[Candidate]:
        """All hypotheses, in the translator's order."""
        hypotheses, prediction = self.context.hypotheses, self.context.prediction_if_any
        if prediction is None:
            return [Candidate(hypothesis, None, hypothesis.features) for hypothesis in hypotheses]
        rows = zip(*(column.tolist() for column in prediction.features.values()), strict=True)
        named = (dict(zip(prediction.features, row, strict=True)) for row in rows)
        return list(map(Candidate, hypotheses, prediction.precision.tolist(), named))

    @lazy
    def words(self) -> dict[str, str]:
        """For each term of the query, a word that the analyzer turns into it."""
        return surface_words(self.query, self.translation, self.context)
