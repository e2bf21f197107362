"""Exact BM25 top k: term at a time within each segment, pruned by MaxScore.

A unit scores less than its weight × idf. So once k hits are known, the last units, with many
postings and little weight, cannot make a hit by themselves. They are needed only for the
*candidates* that the earlier units have brought near the k-th score. Units are always summed in
the batch's order, so pruning never changes a bit of a score.
"""

import numpy as np

from clir.index.layout import Postings
from clir.index.search.accumulate import (
    NEVER,
    Lists,
    Workspace,
    drop_hopeless,
    look_up,
    read,
    sweep,
)
from clir.index.search.batch import QueryBatch
from clir.index.search.best import kth_score, offer
from clir.index.search.envelope import LEAST_FLOOR, LEAST_QUERIES, MOST_CANDIDATES, sum_query, weigh
from clir.index.search.floors import first_floors
from clir.jit import kernel

# Units are put off while their bounds sum to less than this share of the k-th score. Nearer to 1,
# fewer postings are read but more documents become candidates.
_DEFERRED_SHARE = 0.5
# Measured costs, counted in postings read.
_BISECTION_COST = 12
_DROPPING_COST = 2
_SWEEP_COST = 1 / 8  # of visiting a score, when all of them are visited in order
_FIRST_ROWS = 2**13
_ROUNDING = 0.999  # room for the error of a float32 sum
_LEAST_SCORE = np.finfo(np.float32).tiny


@kernel
def search(
    index: Postings,
    norms: np.ndarray,
    keys: np.ndarray,
    batch: QueryBatch,
    allowed: np.ndarray,
    work: Workspace,
    k: int,
    hits: np.ndarray,
    sizes: np.ndarray,
) -> None:
    """One pass over the segments, in which similar queries share their reading of the postings.

    Query q's best k are among `hits[q, :sizes[q]]`. `allowed` marks rows, or is empty to allow all.
    """
    members, queries = len(batch.lists), len(sizes)
    units = batch.query_units[-1] - batch.query_units[-2]
    next_runs = np.empty(members, np.int64)
    starts, ends = np.empty(members, np.uint64), np.empty(members, np.uint64)
    lists = Lists(index.rows, index.frequencies, starts, ends, batch.shares)
    for query in range(queries):
        _set_bounds(batch, query)
    sampled, floors = np.zeros(queries, np.float32), np.empty(queries, np.float32)
    if len(index.segment_starts) > 2:
        first_floors(index, norms, batch, allowed, k, sampled)
    table = np.empty((units + 1, MOST_CANDIDATES), np.float32)
    # Sharing needs floors, so with an envelope the first rows make a stretch of their own.
    for stretch in range(-1 if units else 0, len(index.segment_starts) - 1):
        segment = max(stretch, 0)
        _find_runs(index, batch, segment, next_runs, lists)
        start, stop = index.segment_starts[segment], index.segment_starts[segment + 1]
        if units and segment == 0:
            _cut(lists, ends if stretch < 0 else starts)
            stop = min(stop, _FIRST_ROWS) if stretch < 0 else stop
        own_norms, scores = norms[start:stop], work.scores[: stop - start]
        for query in range(queries):
            reached = max(sampled[query], kth_score(hits[query], sizes[query], k))
            floors[query] = reached * np.float32(_ROUNDING)
        shared = _share(lists, own_norms, batch, floors, work, table) if units else -1
        # The covered queries go first, as the others overwrite the candidates.
        for query in range(queries if shared > 0 else 0):
            if floors[query] >= LEAST_FLOOR:
                count = sum_query(batch, query, floors[query], table, shared, work)
                best, found = hits[query], work.passed[:count]
                sizes[query] = offer(best, sizes[query], k, found, scores, start, keys, allowed)
        for n in range(shared):
            scores[work.candidates[n]] = 0
        for query in range(queries):
            if shared < 0 or floors[query] < LEAST_FLOOR:
                first, end = batch.query_units[query], batch.query_units[query + 1]
                count, read_end = _score(lists, own_norms, batch, first, end, floors[query], work)
                best, found = hits[query], work.candidates[:count]
                sizes[query] = offer(best, sizes[query], k, found, scores, start, keys, allowed)
                _clear(scores, lists, batch.unit_members[first], read_end)


@kernel
def _set_bounds(batch: QueryBatch, query: int) -> None:
    bound = 0.0
    for unit in range(batch.query_units[query + 1] - 1, batch.query_units[query] - 1, -1):
        batch.bounds[unit] = bound = bound + batch.weights[unit]


@kernel
def _find_runs(
    index: Postings, batch: QueryBatch, segment: int, next_runs: np.ndarray, lists: Lists
) -> None:
    for member in range(len(batch.lists)):
        number = batch.lists[member]
        run = next_runs[member] if segment else index.list_runs[number]
        lists.starts[member] = lists.ends[member] = 0
        if run < index.list_runs[number + 1] and index.run_segments[run] == segment:
            lists.starts[member] = index.run_starts[run]
            lists.ends[member] = index.run_starts[run] + index.run_sizes[run]
            run += 1
        next_runs[member] = run


@kernel
def _cut(lists: Lists, bounds: np.ndarray) -> None:
    """Move the lists' starts or ends to their first postings past the first rows."""
    for member in range(len(bounds)):
        low, high = np.int64(lists.starts[member]), np.int64(lists.ends[member])
        while low < high:
            middle = (low + high) // 2
            if lists.rows[middle] < _FIRST_ROWS:
                low = middle + 1
            else:
                high = middle
        bounds[member] = low


@kernel
def _share(
    lists: Lists,
    norms: np.ndarray,
    batch: QueryBatch,
    floors: np.ndarray,
    work: Workspace,
    table: np.ndarray,
) -> int:
    """Fill `table`, the envelope's units by its candidates, with tf / (tf + norm).

    Return the count of candidates, or -1 if sharing does not pay.
    """
    if weigh(batch, floors) < LEAST_QUERIES:
        return -1
    first, end = batch.query_units[-2], batch.query_units[-1]
    scores, one = work.scores[: len(norms)], np.float32(1)
    count, read_end = _score(lists, norms, batch, first, end, one, work)
    count = drop_hopeless(work, count, one)
    _clear(scores, lists, batch.unit_members[first], read_end)
    if count > MOST_CANDIDATES:
        return -1
    for unit in range(first, end):
        low, high = batch.unit_members[unit], batch.unit_members[unit + 1]
        was_read = _add_to_candidates(lists, low, high, one, norms, work, count)
        for n in range(count):
            table[unit - first, n] = scores[work.candidates[n]]
            scores[work.candidates[n]] = 0
        if was_read:
            _clear(scores, lists, low, high)
    return count


@kernel
def _add_to_candidates(
    lists: Lists, low: int, high: int, weight: float, norms: np.ndarray, work: Workspace, count: int
) -> bool:
    """By the quicker way. Return whether the unit was read, and so added to other rows too."""
    if count * (high - low) * _BISECTION_COST < _size(lists, low, high):
        look_up(lists, low, high, weight, norms, work, count)
        return False
    read(lists, low, high, weight, norms, work, count, NEVER)
    return True


@kernel
def _score(
    lists: Lists,
    norms: np.ndarray,
    batch: QueryBatch,
    first: int,
    end: int,
    floor: float,
    work: Workspace,
) -> tuple[int, int]:
    """Sum the units `first` to `end` for every document that may reach `floor`.

    Return the count of candidates, and the end of the members that were read whole.
    """
    deferred = end
    while deferred > first and batch.bounds[deferred - 1] < _DEFERRED_SHARE * floor:
        deferred -= 1
    entry = max(np.float32(floor - (batch.bounds[deferred] if deferred < end else 0)), _LEAST_SCORE)
    count, read_end = np.int64(0), batch.unit_members[deferred]
    # Watching each posting for candidates is slower than one sweep after many of them.
    many = _size(lists, batch.unit_members[first], read_end) > _SWEEP_COST * len(norms)
    for unit in range(first, deferred):
        low, high = batch.unit_members[unit], batch.unit_members[unit + 1]
        watch = NEVER if many else entry
        count = read(lists, low, high, batch.weights[unit], norms, work, count, watch)
    if many:
        count = sweep(work, len(norms), entry)
    for unit in range(deferred, end):
        weight = batch.weights[unit]
        low, high = batch.unit_members[unit], batch.unit_members[unit + 1]
        if count * _DROPPING_COST < _size(lists, low, high):
            count = drop_hopeless(work, count, np.float32(floor - batch.bounds[unit]))
        if _add_to_candidates(lists, low, high, weight, norms, work, count):
            read_end = high
    return int(count), read_end


@kernel
def _clear(scores: np.ndarray, lists: Lists, low: int, high: int) -> None:
    if _size(lists, low, high) > _SWEEP_COST * len(scores):
        for row in range(len(scores)):
            scores[row] = 0
    else:
        for member in range(low, high):
            for place in range(lists.starts[member], lists.ends[member]):
                scores[lists.rows[place]] = 0


@kernel
def _size(lists: Lists, low: int, high: int) -> int:
    size = 0
    for member in range(low, high):
        size += np.int64(lists.ends[member] - lists.starts[member]).item()
    return size
