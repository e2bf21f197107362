"""The strategies that take their query straight from the translator."""

import numpy as np

from clir.context import QueryContext
from clir.errors import ArtefactError, InputError
from clir.query import Query
from clir.rerank.reranker import Reranker
from clir.search.strategies.strategy import Strategy
from clir.translation import Translator

# A hypothesis that is predicted to be better by this much P@10 gets e times the weight.
PRECISION_SCALE = 0.01


class FirstBest(Strategy):
    """The translator's best hypothesis. With no translator, this is plain BM25."""

    name = "first-best"
    self_contained = True
    uses_reranker = uses_predictions = False

    def query(self, context: QueryContext) -> Query:
        return context.queries[0]


class Rerank(Strategy):
    """The hypothesis with the best predicted P@10."""

    name = "rerank"
    self_contained = True

    def query(self, context: QueryContext) -> Query:
        return context.queries[self.shown(context)]

    def shown(self, context: QueryContext) -> int:
        prediction = context.prediction if context.has_choice else None
        return prediction.best if prediction else 0

    def check(self, translator: Translator | None, reranker: Reranker | None) -> None:
        if reranker is None:
            raise InputError(f"the strategy '{self.name}' needs a reranker")
        if translator and reranker.hypothesis_model is None:
            raise ArtefactError("the reranker was trained on no translations to choose among")


class Merge(Strategy):
    """All hypotheses as one query, weighted by predicted P@10 or else by posterior."""

    name = "merge"
    self_contained = True

    def query(self, context: QueryContext) -> Query:
        if not (prediction := context.has_choice and context.prediction):
            return _merged(context, context.posterior)
        odds = np.exp((prediction.precision - prediction.precision.max()) / PRECISION_SCALE)
        return _merged(context, odds / odds.sum())


class Structured(Strategy):
    """A group for each source word. A translator with no lexicon gives the merged hypotheses."""

    name = "structured"
    uses_predictions = False
    self_contained = True

    def query(self, context: QueryContext) -> Query:
        if not context.groups:
            return _merged(context, context.posterior)
        return Query(groups=tuple(context.groups))


def _merged(context: QueryContext, shares: np.ndarray) -> Query:
    weights = zip(context.terms, (shares @ context.counts).tolist(), strict=True)
    return Query({term: weight for term, weight in weights if weight > 0})
