"""Queries as flat arrays for the scoring kernel."""

import math
from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from clir.errors import InputError
from clir.query import Query

_LEAST_WEIGHT, _MOST_WEIGHT = 1e-30, 1e30  # sums and products of these stay within float32


class Plan(NamedTuple):
    """A query is a range of *units*, heaviest first, and a unit is a range of members.

    A unit is a group of alternatives, or a term, which is a group of one with probability 1.
    """

    query_units: np.ndarray
    unit_members: np.ndarray
    terms: np.ndarray  # for each member
    weights: np.ndarray  # for each unit: its weight times its idf, which bounds its score
    probabilities: np.ndarray  # for each member


def plan_queries(
    queries: Sequence[Query], look_up: Callable[[str], tuple[int, int]], documents: int
) -> Plan:
    """`look_up` gives the number and the document frequency of a term."""

    def idf(frequency: float) -> float:
        return math.log(1 + (documents - frequency + 0.5) / (frequency + 0.5))

    query_units, unit_members = [0], [0]
    terms: list[int] = []
    weights: list[float] = []
    probabilities: list[float] = []
    for query in queries:
        units: list[tuple[float, list[int], list[float]]] = []
        for term, weight in query.terms.items():
            number, frequency = look_up(term)
            if frequency and _counts(weight):
                units.append((weight * idf(frequency), [number], [1.0]))
        for weight, alternatives in query.groups:
            numbers, shares, pooled = [], [], 0.0
            for term, probability in alternatives.items():
                number, frequency = look_up(term)
                if frequency and _counts(probability):
                    numbers.append(number)
                    shares.append(probability)
                    pooled += probability * frequency
            if numbers and _counts(weight):
                units.append((weight * idf(min(pooled, documents)), numbers, shares))
        units.sort(key=itemgetter(0), reverse=True)
        for weight, numbers, shares in units:
            weights.append(weight)
            terms += numbers
            probabilities += shares
            unit_members.append(len(terms))
        query_units.append(len(weights))
    return Plan(
        np.array(query_units, np.int64),
        np.array(unit_members, np.int64),
        np.array(terms, np.int64),
        np.array(weights, np.float32),
        np.array(probabilities, np.float32),
    )


def _counts(weight: float) -> bool:
    if not 0 <= weight <= _MOST_WEIGHT:
        raise InputError(f"a weight in a query must be from 0 to {_MOST_WEIGHT:g}, not {weight}")
    return weight >= _LEAST_WEIGHT
