"""Work shared among similar queries, such as the hypotheses of one topic.

The *envelope* is one more query, with every distinct unit of the others. If each unit weighs the
most of weight / floor over the queries, a document below 1 is below every query's floor. So one
search finds all queries' candidates, and each unit is then looked up in them only once.
"""

import numpy as np

from clir.index.search.accumulate import Workspace
from clir.index.search.batch import QueryBatch
from clir.jit import kernel

# With more candidates than this in a segment, the queries are quicker one by one.
MOST_CANDIDATES = 2048
LEAST_QUERIES = 3
# A query whose floor is lower is left out: any document may still be among its best.
LEAST_FLOOR = 1e-10


@kernel
def weigh(batch: QueryBatch, floors: np.ndarray) -> int:
    """Set the envelope's weights and bounds. Return the number of queries that it covers.

    A query has few of the envelope's units, so a bound is the most that any one query has left.
    """
    first, end = batch.query_units[-2], batch.query_units[-1]
    for twin in range(first, end):
        batch.weights[twin] = batch.bounds[twin] = 0
    covered = 0
    for query in range(len(floors)):
        if floors[query] >= LEAST_FLOOR:
            covered += 1
            for unit in range(batch.query_units[query], batch.query_units[query + 1]):
                twin = first + batch.twins[unit]
                batch.weights[twin] = max(batch.weights[twin], batch.weights[unit] / floors[query])
                batch.bounds[twin] = max(batch.bounds[twin], batch.bounds[unit] / floors[query])
    for twin in range(end - 2, first - 1, -1):
        batch.bounds[twin] = max(batch.bounds[twin], batch.bounds[twin + 1])
    return covered


@kernel
def sum_query(
    batch: QueryBatch, query: int, floor: float, table: np.ndarray, count: int, work: Workspace
) -> int:
    """Score the candidates from the table of units, summing in the order that reading takes.

    Those that reach `floor` go to `work.passed` and `work.scores`. Return their number.
    """
    totals = table[-1]
    for n in range(count):
        totals[n] = 0
    for unit in range(batch.query_units[query], batch.query_units[query + 1]):
        weight, saturations = batch.weights[unit], table[batch.twins[unit]]
        for n in range(count):
            totals[n] += weight * saturations[n]
    passed = 0
    for n in range(count):
        if totals[n] >= floor:
            row = work.passed[passed] = work.candidates[n]
            work.scores[row] = totals[n]
            passed += 1
    return passed
