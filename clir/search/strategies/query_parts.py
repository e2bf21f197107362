"""Parts that a query might have, and the weighing that makes a query of them."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from clir.learn.regressors import Columns, Regressor
from clir.query import Clause, Group, Query

# A term model changes the weights of a longer query less. Such a query spells out what is wanted,
# and large changes would lose the one document that matches it closely.
TRUSTED_LENGTH = 2


class QueryParts(NamedTuple):
    """`prior` and the features have a value for each group and then for each term.

    `prior` is the weight without training; a term model predicts the logarithm of a factor for it.
    """

    groups: Sequence[Group]
    terms: list[str]
    numbers: np.ndarray
    shares: np.ndarray  # groups by terms
    prior: np.ndarray
    features: Callable[[], Columns]  # only a term model needs them
    length: float  # of the text, in terms

    def weights(self, model: Regressor | None) -> np.ndarray:
        if model is None:
            return self.prior
        trust = min(1.0, TRUSTED_LENGTH / self.length)
        return self.prior * np.exp(trust * model.predict(model.samples(self.features())))

    def query(self, weights: np.ndarray, size: int, clauses: tuple[Clause, ...] = ()) -> Query:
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


def with_groups(shares: np.ndarray, columns: Columns) -> Columns:
    """Columns of terms, with a value in front for each group: the mean over its alternatives."""
    values = np.array(list(columns.values()), np.float64)
    return dict(zip(columns, np.concatenate((values @ shares.T, values), axis=1), strict=True))
