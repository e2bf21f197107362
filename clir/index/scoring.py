"""Exact BM25 top k: term at a time within each segment, pruned by MaxScore.

    score = Σ weight × idf × tf / (tf + norm),    norm = k1 (1 − b + b × length / mean length)

A unit scores less than its weight × idf. So once k hits are known, the lightest units, which have
the longest postings, cannot make a hit by themselves. They are needed only for the *candidates*
that the heavier units have brought near the k-th score. Units are always summed in the plan's
order, so pruning never changes a bit of a score.
"""

from typing import NamedTuple

import numpy as np

from clir.index.best import kth_score, offer
from clir.index.layout import SEGMENT_ROWS, Postings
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
_NEVER = np.float32(np.inf)
_ZERO = np.float32(0)
_BLOCK = 64
_ONE = np.uint64(1)


class Workspace(NamedTuple):
    """One thread's arrays over the rows of a segment. `scores` and `pooled` rest at zero."""

    scores: np.ndarray
    pooled: np.ndarray  # a group's Σ p·tf
    candidates: np.ndarray
    places: np.ndarray  # of each candidate in a list

    @staticmethod
    def new() -> "Workspace":
        scores, pooled = np.zeros((2, SEGMENT_ROWS), np.float32)
        candidates = np.zeros(SEGMENT_ROWS + 1, np.uint16)
        return Workspace(scores, pooled, candidates, np.zeros(SEGMENT_ROWS, np.uint64))


class Lists(NamedTuple):
    """The members of a plan within one segment: m has the postings `starts[m]` to `ends[m]`."""

    rows: np.ndarray
    frequencies: np.ndarray
    starts: np.ndarray  # unsigned, which spares Numba its check for negative indices
    ends: np.ndarray
    shares: np.ndarray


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
            count, read = _score(lists, norms[start:stop], plan, first, end, floor, work)
            found = work.candidates[:count]
            sizes[query] = offer(best, sizes[query], k, found, work.scores, start, keys, allowed)
            _clear(work.scores[: stop - start], lists, plan.unit_members[first], read)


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
    count, read = np.int64(0), plan.unit_members[deferred]
    # Watching each posting for candidates is slower than one sweep after many of them.
    sweep = _size(lists, plan.unit_members[first], read) > _SWEEP_COST * len(norms)
    for unit in range(first, deferred):
        low, high = plan.unit_members[unit], plan.unit_members[unit + 1]
        watch = _NEVER if sweep else entry
        count = _read(lists, low, high, plan.weights[unit], norms, work, count, watch)
    if sweep:
        count = _sweep(work, len(norms), entry)
    for unit in range(deferred, end):
        weight = plan.weights[unit]
        low, high = plan.unit_members[unit], plan.unit_members[unit + 1]
        size = _size(lists, low, high)
        if count * _DROPPING_COST < size:
            count = _drop_hopeless(work, count, np.float32(floor - bound))
        bound -= weight
        if count * (high - low) * _BISECTION_COST < size:
            _look_up(lists, low, high, weight, norms, work, count)
        else:
            _read(lists, low, high, weight, norms, work, count, _NEVER)
            read = high
    return count, read


@kernel
def _sweep(work: Workspace, rows: int, entry: float) -> int:
    count = 0
    for block in range((rows + _BLOCK - 1) // _BLOCK):
        start = np.uint64(block * _BLOCK)
        passed = np.int32(0)
        for offset in range(_BLOCK):
            passed = np.int32(passed + (work.scores[start + np.uint64(offset)] >= entry))
        if passed:
            for row in range(start, start + np.uint64(_BLOCK)):
                work.candidates[np.uint64(count)] = row
                count += work.scores[row] >= entry
    return count


@kernel
def _read(
    lists: Lists,
    low: int,
    high: int,
    weight: float,
    norms: np.ndarray,
    work: Workspace,
    count: int,
    entry: float,
) -> int:
    """Add a unit to all its documents. Those whose score passes `entry` become candidates."""
    rows, frequencies, starts, ends, shares = lists
    scores, pooled, candidates, _ = work
    last = high - 1
    for member in range(low, last):
        share = shares[member]
        for place in range(starts[member], ends[member]):
            pooled[rows[place]] += share * frequencies[place]
    # The last member completes the sums of its own documents, and the others collect the rest.
    for member in range(last, low - 1, -1):
        share = shares[member] if member == last else _ZERO
        for place in range(starts[member], ends[member]):
            row, frequency = rows[place], share * frequencies[place]
            if low < last:
                frequency += pooled[row]
                pooled[row] = 0
            old = scores[row]
            scores[row] = new = old + _bm25(weight, frequency, norms[row])
            if entry < _NEVER:
                candidates[np.uint64(count)] = row
                count += (old < entry) & (new >= entry)
    return count


@kernel
def _look_up(
    lists: Lists, low: int, high: int, weight: float, norms: np.ndarray, work: Workspace, count: int
) -> None:
    """Add a unit to the candidates only. Their bisections advance together, without branches."""
    rows, frequencies, starts, ends, shares = lists
    scores, pooled, candidates, places = work
    for member in range(low, high):
        size = ends[member] - starts[member]
        if size == 0:
            continue
        for n in range(count):
            places[n] = starts[member]
        while size > _ONE:
            half = size >> _ONE
            for n in range(count):
                places[n] += half * np.uint64(rows[places[n] + half] <= candidates[n])
            size -= half
        for n in range(count):
            found = np.uint8(rows[places[n]] == candidates[n])
            pooled[candidates[n]] += shares[member] * np.uint8(frequencies[places[n]] * found)
    for n in range(count):
        row = candidates[n]
        scores[row] += _bm25(weight, pooled[row], norms[row])
        pooled[row] = 0


@kernel
def _drop_hopeless(work: Workspace, count: int, least: float) -> int:
    kept = 0
    for candidate in range(count):
        row = work.candidates[candidate]
        work.candidates[np.uint64(kept)] = row
        kept += work.scores[row] >= least
    return kept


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
        size += np.int64(lists.ends[member] - lists.starts[member])
    return size


@kernel
def _bm25(weight: float, frequency: float, norm: float) -> float:
    return weight * (frequency / (frequency + norm))
