"""What a text became: a query by one of the strategies, and the translation to show for it."""

from dataclasses import replace
from typing import NamedTuple

from clir.query import Query
from clir.rerank.evidence import DEPTH, Evidence
from clir.rerank.regressors import MissingFeature
from clir.rerank.reranker import Prediction, Reranker
from clir.retrieval import Ranking
from clir.runtime.lazy import lazy
from clir.search.strategies.default import default
from clir.search.strategies.simple import merge, structured
from clir.search.surface_words import surface_words
from clir.translation import Hypothesis

# With less than this much of a term in its words' alternatives, a text is only stop words.
LEAST_CONTENT = 0.5


class Candidate(NamedTuple):
    """A hypothesis, with its predicted P@10 and features if there is a reranker."""

    hypothesis: Hypothesis
    predicted: float | None
    features: dict[str, float]


class Rewrite:
    """`query` is made at once. The rest is worked out only if it is asked for."""

    def __init__(
        self,
        evidence: Evidence,
        reranker: Reranker | None,
        strategy: str,
        without: frozenset[str],
        forced: str | None,
    ) -> None:
        self.evidence = evidence
        self._reranker, self._strategy, self._forced = reranker, strategy, forced
        self.query = self._query(without)

    def __repr__(self) -> str:
        return f"Rewrite(translation={self.translation!r}, query={self.query!r})"

    def ranking(self, k: int) -> Ranking:
        """The query's top k. Reranking has found the first of them already."""
        if self._strategy == "rerank" and self._forced is None and k <= DEPTH:
            keys, scores = self.evidence.rankings[self._chosen]
            return Ranking(keys[:k], scores[:k])
        return self.evidence.retriever.search([self.query], k)[0]

    @property
    def translation(self) -> str:
        """The forced translation; else the reranker's choice under `rerank`, or the first."""
        return self._text(self._chosen)

    @property
    def reranked(self) -> str:
        """As `translation`, but the reranker's choice under every strategy except `first-best`."""
        return self._text(0 if self._strategy == "first-best" else self._best)

    @property
    def untranslated(self) -> tuple[str, ...]:
        """Source words that nothing translates, and that the translation therefore copies."""
        shown = self.translation.split()
        return tuple(word for word in self.evidence.translation.untranslated if word in shown)

    @lazy
    def candidates(self) -> list[Candidate]:
        """All hypotheses, in the translator's order."""
        hypotheses = self.evidence.hypotheses
        if self.prediction is None:
            return [Candidate(hypothesis, None, hypothesis.features) for hypothesis in hypotheses]
        features = self.prediction.features
        rows = zip(*(column.tolist() for column in features.values()), strict=True)
        named = (dict(zip(features, row, strict=True)) for row in rows)
        return list(map(Candidate, hypotheses, self.prediction.precision.tolist(), named))

    @lazy
    def words(self) -> dict[str, str]:
        """For each term of the query, a word that the analyzer turns into it."""
        return surface_words(self.query, self.translation, self.evidence)

    @lazy
    def prediction(self) -> Prediction | None:
        """None also if the reranker cannot score this translator, and the strategy need not."""
        try:
            return self._reranker.predict(self.evidence) if self._reranker else None
        except MissingFeature:
            if self._strategy in ("rerank", "merge"):
                raise
            return None

    def _text(self, place: int) -> str:
        return self.evidence.hypotheses[place].text if self._forced is None else self._forced

    @property
    def _chosen(self) -> int:
        return self._best if self._strategy == "rerank" else 0

    @property
    def _best(self) -> int:
        """The reranker has no say with operators: it favours whatever filters least."""
        evidence = self.evidence
        if len(evidence.hypotheses) == 1 or evidence.boolean or _is_empty(evidence):
            return 0
        return self.prediction.best if self.prediction else 0

    def _query(self, without: frozenset[str]) -> Query:
        ours = self._forced is None
        evidence = self.evidence if ours else Evidence(self.translation, self.evidence.retriever)
        if self._strategy in ("first-best", "rerank") or _is_empty(evidence):
            return evidence.queries[self._chosen if ours else 0]
        # Operators filter by the translation that the user is shown, whatever else is scored.
        clauses = evidence.queries[0].clauses
        if self._strategy == "default":
            return default(evidence, self._reranker, clauses, without)
        if self._strategy == "merge":
            prediction = self.prediction if ours and not evidence.boolean else None
            return replace(merge(evidence, prediction), clauses=clauses)
        return replace(structured(evidence), clauses=clauses)


def _is_empty(evidence: Evidence) -> bool:
    """Hypotheses differ in their terms, so those of a stop word are all far-fetched but one."""
    if evidence.queries[0].terms:
        return False
    return sum(group.weight for group in evidence.groups) < LEAST_CONTENT
