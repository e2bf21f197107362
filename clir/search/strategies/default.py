"""The default strategy: weigh the terms that the translation suggests, add feedback, and rank."""

from collections.abc import Mapping, Set
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any

from clir.context import QueryContext
from clir.learn.regressors import Regressor
from clir.query import Query
from clir.rank.learned import LearnedRanker
from clir.rank.ranker import Ranker
from clir.rerank.features import Resources
from clir.search.strategies.feedback import Feedback
from clir.search.strategies.first_pass import first_pass
from clir.search.strategies.query_parts import QueryParts
from clir.search.strategies.strategy import Strategy

FEEDBACK, RANKER = "feedback", "ranker"
# A query keeps this many terms, and two for each term of the text.
SPARE_TERMS = 10


@dataclass(frozen=True)
class Default(Strategy):
    feedback: Feedback = field(default_factory=Feedback)
    without: Set[str] = frozenset()

    name = "default"
    uses_predictions = False
    self_contained = True
    parts = frozenset(
        {"structured", "merge", "synonyms", "encyclopedia", "term-models", FEEDBACK, RANKER}
    )

    def query(self, context: QueryContext) -> Query:
        reranker = context.reranker
        models = reranker.term_models if reranker and "term-models" not in self.without else {}
        resources = reranker.resources if reranker else Resources()
        if not models:  # an encyclopedia's terms help only where a model weighs them
            resources = resources._replace(encyclopedia=None)
        parts = first_pass(context, resources, self.without)
        query = first_query(context, parts, models.get("first_pass"))
        if FEEDBACK in self.without:
            return query
        parts = self.feedback.parts(context, query, parts.length)
        weights = parts.weights(models.get("feedback"))
        expanded = parts.query(weights, len(query.terms) + self.feedback.terms, query.clauses)
        return replace(expanded, before_feedback=query)

    @cached_property
    def ranker(self) -> Ranker | None:  # type: ignore[override]
        return None if RANKER in self.without else LearnedRanker()

    def adjusted(self, without: Set[str], feedback: Mapping[str, Any]) -> Strategy:
        return Default(replace(self.feedback, **feedback), frozenset(self.without | without))

    @cached_property
    def settings(self) -> Mapping[str, Any]:  # type: ignore[override]
        settings: dict[str, Any] = {FEEDBACK: FEEDBACK not in self.without}
        if settings[FEEDBACK]:
            settings |= {f"feedback_{key}": value for key, value in asdict(self.feedback).items()}
        return settings | {"without": sorted(self.without - {FEEDBACK})}


def first_query(context: QueryContext, parts: QueryParts, model: Regressor | None) -> Query:
    size = SPARE_TERMS + 2 * int(context.lengths[0])
    return parts.query(parts.weights(model), size, context.queries[0].clauses)
