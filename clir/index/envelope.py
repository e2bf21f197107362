"""Work shared among similar queries, such as the hypotheses of one topic.

The *envelope* is one more query, with every distinct unit of the others. If each unit weighs the
most of weight / floor over the queries, a document below 1 is below every query's floor. So one
search finds all queries' candidates, and each unit is then looked up in them only once.
"""

import numpy as np

from clir.index.plan import Plan
from clir.jit import kernel

# With more candidates than this in a segment, the queries are quicker one by one.
MOST_CANDIDATES = 2048
LEAST_QUERIES = 3
# A query whose floor is lower is left out: any document may still be among its best.
LEAST_FLOOR = 1e-10


@kernel
def weigh(plan: Plan, floors: np.ndarray) -> int:
    """Set the envelope's weights. Return the number of queries that it covers."""
    for unit in range(plan.query_units[-2], plan.query_units[-1]):
        plan.weights[unit] = 0
    covered = 0
    for query in range(len(floors)):
        if floors[query] >= LEAST_FLOOR:
            covered += 1
            for unit in range(plan.query_units[query], plan.query_units[query + 1]):
                twin = plan.query_units[-2] + plan.twins[unit]
                plan.weights[twin] = max(plan.weights[twin], plan.weights[unit] / floors[query])
    return covered


@kernel
def sum_query(
    plan: Plan, query: int, table: np.ndarray, candidates: np.ndarray, scores: np.ndarray
) -> None:
    """Score the candidates from the table of units, summing in the order that reading takes."""
    totals = table[-1]
    for n in range(len(candidates)):
        totals[n] = 0
    for unit in range(plan.query_units[query], plan.query_units[query + 1]):
        weight, saturations = plan.weights[unit], table[plan.twins[unit]]
        for n in range(len(candidates)):
            totals[n] += weight * saturations[n]
    for n in range(len(candidates)):
        scores[candidates[n]] = totals[n]
