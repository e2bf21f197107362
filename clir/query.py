"""A query as data. Its terms are already analysed and are never parsed again."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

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
