"""A query as data. Its terms are already analysed and are never parsed again."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

# Holds for a document that has at least one term from every set.
Condition = tuple[frozenset[str], ...]


class Group(NamedTuple):
    """Alternatives that score as one term: tf = Σ p·tf and df = Σ p·df, with df at most N."""

    weight: float
    alternatives: Mapping[str, float]


class Clause(NamedTuple):
    """Holds for a document that meets `required` and none of `excluded`."""

    required: Condition
    excluded: tuple[Condition, ...] = ()


@dataclass(frozen=True, slots=True)
class Query:
    """Positively weighted terms and groups give the score; clauses only filter.

    A hit has a positive score and, if there are clauses, meets at least one.
    """

    terms: Mapping[str, float] = field(default_factory=dict)
    groups: tuple[Group, ...] = ()
    clauses: tuple[Clause, ...] = ()
    # The query that feedback made this one from, if any. Engines pass it over.
    before_feedback: "Query | None" = field(default=None, repr=False, compare=False)


def group_shares(groups: Sequence[Group], columns: Mapping[str, int]) -> np.ndarray:
    """A matrix of groups by terms."""
    shares = np.zeros((len(groups), len(columns)))
    for row, group in enumerate(groups):
        for term, share in group.alternatives.items():
            shares[row, columns[term]] = share
    return shares
