"""Work shared among similar queries, such as the hypotheses of one topic.

The *envelope* is one more query, with every distinct unit of the others. If each unit weighs the
most of weight / floor over the queries, a document below 1 is below every query's floor. So one
search finds all queries' candidates, and each unit is then looked up in them only once.
"""

import numpy as np

from clir.index.search.accumulate import Workspace
from clir.index.search.plan import Plan
from clir.jit import kernel

# With more candidates than this in a segment, the queries are quicker one by one.
MOST_CANDIDATES = 2048
LEAST_QUERIES = 3
# A query whose floor is lower is left out: any document may still be among its best.
LEAST_FLOOR = 1e-10


@kernel
def weigh(plan: Plan, floors: np.ndarray) -> int:
    """Set the envelope's weights and bounds. Return the number of queries that it covers.

    A query has few of the envelope's units, so a bound is the most that any one query has left.
    """
    first, end = plan.query_units[-2], plan.query_units[-1]
    for twin in range(first, end):
        plan.weights[twin] = plan.bounds[twin] = 0
    covered = 0
    for query in range(len(floors)):
        if floors[query] >= LEAST_FLOOR:
            covered += 1
            for unit in range(plan.query_units[query], plan.query_units[query + 1]):
                twin = first + plan.twins[unit]
                plan.weights[twin] = max(plan.weights[twin], plan.weights[unit] / floors[query])
                plan.bounds[twin] = max(plan.bounds[twin], plan.bounds[unit] / floors[query])
    for twin in range(end - 2, first - 1, -1):
        plan.bounds[twin] = max(plan.bounds[twin], plan.bounds[twin + 1])
    return covered


@kernel
def sum_query(
    plan: Plan, query: int, floor: float, table: np.ndarray, count: int, work: Workspace
) -> int:
    """Score the candidates from the table of units, summing in the order that reading takes.

    Those that reach `floor` go to `work.passed` and `work.scores`. Return their number.
    """
    totals = table[-1]
    for n in range(count):
        totals[n] = 0
    for unit in range(plan.query_units[query], plan.query_units[query + 1]):
        weight, saturations = plan.weights[unit], table[plan.twins[unit]]
        for n in range(count):
            totals[n] += weight * saturations[n]
    passed = 0
    for n in range(count):
        if totals[n] >= floor:
            row = work.passed[passed] = work.candidates[n]
            work.scores[row] = totals[n]
            passed += 1
    return passed
