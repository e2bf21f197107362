"""Parts that a query might have, and the weighing that makes a query of them."""

from typing import NamedTuple

import numpy as np

from clir.query import Clause, Group, Query
from clir.rerank.regressors import Columns, Regressor


class Candidates(NamedTuple):
    """Arrays have a value for each group and then for each term.

    `prior` is the weight without training. A term model predicts the logarithm of a factor for it.
    """

    groups: list[Group]
    terms: list[str]
    prior: np.ndarray
    features: Columns

    def weights(self, model: Regressor | None) -> np.ndarray:
        if model is None:
            return self.prior
        return self.prior * np.exp(model.predict(model.samples(self.features)))

    def query(self, weights: np.ndarray, size: int, clauses: tuple[Clause, ...]) -> Query:
        """All groups, and the `size` heaviest terms."""
        first = len(self.groups)
        groups = zip(self.groups, weights[:first].tolist(), strict=True)
        heaviest = np.argsort(-weights[first:], kind="stable")[:size]
        terms = zip(heaviest.tolist(), weights[first:][heaviest].tolist(), strict=True)
        return Query(
            {self.terms[place]: weight for place, weight in terms if weight > 0},
            tuple(Group(weight, group.alternatives) for group, weight in groups if weight > 0),
            clauses,
        )
