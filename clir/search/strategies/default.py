"""The default strategy: weigh every term that the translation suggests, then add feedback."""

from collections.abc import Mapping, Set
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any

from clir.context import QueryContext
from clir.learn.regressors import Regressor
from clir.query import Query
from clir.rerank.features import Resources
from clir.search.strategies.candidates import Candidates
from clir.search.strategies.feedback import Feedback
from clir.search.strategies.first_pass import first_pass
from clir.search.strategies.strategy import Strategy

FEEDBACK = "feedback"
# A query keeps this many terms, and two for each term of the text.
SPARE_TERMS = 10


@dataclass(frozen=True)
class Default(Strategy):
    feedback: Feedback = field(default_factory=Feedback)
    without: Set[str] = frozenset()

    name = "default"
    self_contained = True
    parts = frozenset({"structured", "merge", "synonyms", "encyclopedia", "term-models", FEEDBACK})

    def query(self, context: QueryContext) -> Query:
        reranker = context.reranker
        models = reranker.term_models if reranker and "term-models" not in self.without else {}
        resources = reranker.resources if reranker else Resources()
        candidates = first_pass(context, resources, self.without)
        query = first_query(context, candidates, models.get("first_pass"))
        if FEEDBACK in self.without:
            return query
        candidates = self.feedback.candidates(context.retriever, query, candidates.length)
        weights = candidates.weights(models.get("feedback"))
        return candidates.query(weights, len(query.terms) + self.feedback.terms, query.clauses)

    def adjusted(self, without: Set[str], feedback: Mapping[str, Any]) -> Strategy:
        return Default(replace(self.feedback, **feedback), frozenset(self.without | without))

    @cached_property
    def settings(self) -> Mapping[str, Any]:  # type: ignore[override]
        settings: dict[str, Any] = {FEEDBACK: FEEDBACK not in self.without}
        if settings[FEEDBACK]:
            settings |= {f"feedback_{key}": value for key, value in asdict(self.feedback).items()}
        return settings | {"without": sorted(self.without - {FEEDBACK})}


def first_query(context: QueryContext, candidates: Candidates, model: Regressor | None) -> Query:
    size = SPARE_TERMS + 2 * int(context.lengths[0])
    return candidates.query(candidates.weights(model), size, context.queries[0].clauses)
