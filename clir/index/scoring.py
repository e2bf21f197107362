"""Exact BM25 top k: term at a time within each segment, pruned by MaxScore.

A unit scores less than its weight × idf. So once k hits are known, the last units, with many
postings and little weight, cannot make a hit by themselves. They are needed only for the
*candidates* that the earlier units have brought near the k-th score. Units are always summed in
the plan's order, so pruning never changes a bit of a score.
"""

import numpy as np

from clir.index.accumulate import NEVER, Lists, Workspace, drop_hopeless, look_up, read, sweep
from clir.index.best import kth_score, offer
from clir.index.layout import Postings
from clir.index.plan import Plan
from clir.jit import kernel

# Units are put off while their bounds sum to less than this share of the k-th score. Nearer to 1,
# fewer postings are read but more documents become candidates.
_DEFERRED_SHARE = 0.5
# Measured costs, counted in postings read.
_BISECTION_COST = 12
_DROPPING_COST = 2
_SWEEP_COST = 1 / 8  # of visiting a score, when all of them are visited in order
_ROUNDING = 0.999  # room for the error of a float32 sum
_LEAST_SCORE = np.finfo(np.float32).tiny


@kernel
def search(
    index: Postings,
    norms: np.ndarray,
    keys: np.ndarray,
    plan: Plan,
    allowed: np.ndarray,
    work: Workspace,
    k: int,
    hits: np.ndarray,
    sizes: np.ndarray,
) -> None:
    """One pass over the segments, in which all queries read the postings while they are cached.

    Query q's best k are among `hits[q, :sizes[q]]`. `allowed` marks rows, or is empty to allow all.
    """
    members = len(plan.lists)
    next_runs = np.empty(members, np.uint64)
    starts, ends = np.empty(members, np.uint64), np.empty(members, np.uint64)
    lists = Lists(index.rows, index.frequencies, starts, ends, plan.shares)
    for segment in range(len(index.segment_starts) - 1):
        for member in range(members):
            number = plan.lists[member]
            run = np.int64(next_runs[member]) if segment else index.list_runs[number]
            starts[member] = ends[member] = 0
            if run < index.list_runs[number + 1] and index.run_segments[run] == segment:
                starts[member] = index.run_starts[run]
                ends[member] = index.run_starts[run] + index.run_sizes[run]
                run += 1
            next_runs[member] = run
        start, stop = index.segment_starts[segment], index.segment_starts[segment + 1]
        for query in range(len(sizes)):
            best = hits[query]
            floor = kth_score(best, sizes[query], k) * np.float32(_ROUNDING)
            first, end = plan.query_units[query], plan.query_units[query + 1]
            count, read_end = _score(lists, norms[start:stop], plan, first, end, floor, work)
            found = work.candidates[:count]
            sizes[query] = offer(best, sizes[query], k, found, work.scores, start, keys, allowed)
            _clear(work.scores[: stop - start], lists, plan.unit_members[first], read_end)


@kernel
def _score(
    lists: Lists, norms: np.ndarray, plan: Plan, first: int, end: int, floor: float, work: Workspace
) -> tuple[int, int]:
    """Sum the units `first` to `end` for every document that may reach `floor`.

    Return the count of candidates, and the end of the members that were read whole.
    """
    deferred, bound = end, 0.0
    while deferred > first and bound + plan.weights[deferred - 1] < _DEFERRED_SHARE * floor:
        deferred -= 1
        bound += plan.weights[deferred]
    entry = max(np.float32(floor - bound), _LEAST_SCORE)
    count, read_end = np.int64(0), plan.unit_members[deferred]
    # Watching each posting for candidates is slower than one sweep after many of them.
    many = _size(lists, plan.unit_members[first], read_end) > _SWEEP_COST * len(norms)
    for unit in range(first, deferred):
        low, high = plan.unit_members[unit], plan.unit_members[unit + 1]
        watch = NEVER if many else entry
        count = read(lists, low, high, plan.weights[unit], norms, work, count, watch)
    if many:
        count = sweep(work, len(norms), entry)
    for unit in range(deferred, end):
        weight = plan.weights[unit]
        low, high = plan.unit_members[unit], plan.unit_members[unit + 1]
        size = _size(lists, low, high)
        if count * _DROPPING_COST < size:
            count = drop_hopeless(work, count, np.float32(floor - bound))
        bound -= weight
        if count * (high - low) * _BISECTION_COST < size:
            look_up(lists, low, high, weight, norms, work, count)
        else:
            read(lists, low, high, weight, norms, work, count, NEVER)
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
