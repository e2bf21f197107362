"""What a strategy must do."""

from collections.abc import Mapping, Set
from typing import Any, Protocol

from clir.adapter import Stage
from clir.context import QueryContext
from clir.query import Query
from clir.rank.ranker import Ranker
from clir.rerank.reranker import Reranker
from clir.translation import Translator


class Strategy(Stage, Protocol):
    """Makes the query that is searched for. Only `query` is required."""

    # Whether a reranker has any say in its query or in the translation that it offers.
    uses_reranker: bool = True
    # Whether its query depends on the reranker's predictions for the hypotheses.
    uses_predictions: bool = True
    # Its own last stage, which comes before any other ranker.
    ranker: Ranker | None = None
    # What `adjusted` can leave out.
    parts: Set[str] = frozenset()

    def query(self, context: QueryContext) -> Query:
        """The searcher adds the filter of any operators, and never asks about stop words alone."""

    def shown(self, context: QueryContext) -> int:
        """The place of the hypothesis that the user is shown as the translation."""
        return 0

    def check(self, translator: Translator | None, reranker: Reranker | None) -> None:
        """Refuse models that it cannot work with."""
        return

    def adjusted(self, without: Set[str], feedback: Mapping[str, Any]) -> "Strategy":
        """A copy without some of its `parts`, and with other settings of `Feedback`."""
        return self
