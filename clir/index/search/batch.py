"""Queries as flat arrays for the scoring kernel."""

from collections.abc import Callable, Collection
from typing import NamedTuple

import numpy as np

from clir.bm25 import idf
from clir.errors import InputError
from clir.index.layout import FREQUENCY_BASE
from clir.query import Query

_LEAST_WEIGHT, _MOST_WEIGHT = 1e-30, 1e15  # what sums and products in float32 can hold


class Term(NamedTuple):
    frequency: int
    number: int
    idf: float
    lists: tuple[int, ...]
    place_values: tuple[float, ...]  # what a 1 in each list adds to the term's frequency

    @staticmethod
    def of(number: int, frequency: int, documents: int, has_high_bytes: bool) -> "Term":
        weight = idf(frequency, documents)
        if has_high_bytes:
            return Term(
                frequency, number, weight, (2 * number + 1, 2 * number), (FREQUENCY_BASE, 1)
            )
        return Term(frequency, number, weight, (2 * number,), (1,))


ABSENT = Term(0, -1, 0.0, (), ())
# Its weight per posting, its weight, its lists and their shares.
Unit = tuple[float, float, tuple[int, ...], tuple[float, ...]]
Units = tuple[Unit, ...]


class QueryBatch(NamedTuple):
    """A query is a range of *units*, by falling weight per posting; a unit is a range of members.

    A unit is a term or a group. Its frequency in a document is Σ share × frequency over members.
    """

    query_units: np.ndarray
    unit_members: np.ndarray
    lists: np.ndarray  # for each member
    weights: np.ndarray  # for each unit: its weight times its idf, which bounds its score
    shares: np.ndarray  # for each member
    twins: np.ndarray  # for each unit, its place in the envelope, which is the last query
    bounds: np.ndarray  # for each unit: the most that it and the later ones add; set by the kernel


def units_of(query: Query, look_up: Callable[[str], Term], documents: int) -> Units:
    """The terms and groups that can score, in an order that does not depend on the query's."""
    units = []
    for text, weight in query.terms.items():
        frequency, _, term_idf, lists, shares = look_up(text)
        if (weight == 1 or scores_with(weight)) and frequency:
            bound = float(weight) * term_idf
            units.append((bound / frequency, bound, lists, shares))
    for weight, alternatives in query.groups:
        # The commonest goes last, since the kernel reads the last member once and others twice.
        members = sorted(
            [(look_up(text), float(p)) for text, p in alternatives.items() if scores_with(p)]
        )
        df = min(sum([p * term.frequency for term, p in members]), documents)
        if scores_with(weight) and df:
            lists = tuple([number for term, _ in members for number in term.lists])
            shares = tuple([p * value for term, p in members for value in term.place_values])
            bound = float(weight) * idf(df, documents)
            postings = sum([term.frequency for term, _ in members])
            units.append((bound / postings, bound, lists, shares))
    units.sort(reverse=True)
    return tuple(units)


def batch_of(queries: Collection[Units], share: bool) -> QueryBatch:
    """Unless the queries `share` their work, the envelope is empty."""
    envelope, twins = _envelope(queries) if share else ([], [])
    query_units, unit_members = [0], [0]
    lists: list[int] = []
    weights: list[float] = []
    shares: list[float] = []
    for units in (*queries, envelope):
        for _, weight, unit_lists, unit_shares in units:
            weights.append(weight)
            lists += unit_lists
            shares += unit_shares
            unit_members.append(len(lists))
        query_units.append(len(weights))
    return QueryBatch(
        np.array(query_units, np.int64),
        np.array(unit_members, np.int64),
        np.array(lists, np.int64),
        np.array(weights, np.float32),
        np.array(shares, np.float32),
        np.array(twins, np.int64),
        np.empty(len(weights)),
    )


def _envelope(queries: Collection[Units]) -> tuple[list[Unit], list[int]]:
    """The queries' units but for their weights, and the place among them of each query's own."""
    envelope = {unit[2:]: unit for unit in sorted(set().union(*queries), reverse=True)}
    places = {members: place for place, members in enumerate(envelope)}
    twins: list[int] = []
    for units in queries:
        own = [places[unit[2:]] for unit in units]
        if len(set(own)) < len(own):  # held once, a unit cannot bound a query that holds it twice
            return [], []
        twins += own
    return list(envelope.values()), twins


def scores_with(weight: float) -> bool:
    """Whether a weight is large enough to count. An impossible one is refused."""
    if not 0 <= weight <= _MOST_WEIGHT:
        raise InputError(f"a weight in a query must be from 0 to {_MOST_WEIGHT:g}, not {weight}")
    return weight >= _LEAST_WEIGHT
