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
from clir.index.layout import FREQUENCY_BITS, MAX_FREQUENCY, SEGMENT_ROWS, Postings
from clir.index.plan import Plan
from clir.jit import kernel

# Units are put off while their bounds sum to less than this share of the k-th score. Nearer to 1,
# fewer postings are read but more documents become candidates.
_DEFERRED_SHARE = 0.7
_BISECTION_COST = 24  # postings that can be read in the time of one bisection
_CLEARING_COST = 8  # scores that can be cleared in a row in the time of one cleared alone
_ROUNDING = 0.999  # room for the error of a float32 sum
_LEAST_SCORE = np.finfo(np.float32).tiny
_NEVER = np.float32(np.inf)
_ZERO = np.float32(0)


class Workspace(NamedTuple):
    """One thread's arrays over the rows of a segment. `scores` and `pooled` rest at zero."""

    scores: np.ndarray
    pooled: np.ndarray  # a group's Σ p·tf
    candidates: np.ndarray

    @staticmethod
    def new() -> "Workspace":
        scores, pooled = np.zeros((2, SEGMENT_ROWS), np.float32)
        return Workspace(scores, pooled, np.zeros(SEGMENT_ROWS + 1, np.uint16))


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
    next_runs = np.empty(len(plan.terms), np.int64)
    spans = np.empty(2 * len(plan.terms), np.int64)
    for segment in range(len(index.segment_starts) - 1):
        _find_runs(index, plan.terms, segment, next_runs, spans)
        start = index.segment_starts[segment]
        for query in range(len(sizes)):
            best = hits[query]
            floor = kth_score(best, sizes[query], k) * np.float32(_ROUNDING)
            units = plan.query_units[query], plan.query_units[query + 1]
            count, read = _score(index.postings, norms[start:], plan, units, spans, floor, work)
            sizes[query] = offer(
                best, sizes[query], k, work.candidates[:count], work.scores, start, keys, allowed
            )
            _clear(work.scores, index.postings, spans, plan.unit_members[units[0]], read)


@kernel
def _find_runs(
    index: Postings, terms: np.ndarray, segment: int, next_runs: np.ndarray, spans: np.ndarray
) -> None:
    """Member m's postings in this segment will be `spans[2m]` to `spans[2m + 1]`."""
    for member in range(len(terms)):
        run = next_runs[member] if segment else index.term_runs[terms[member]]
        start = size = 0
        if run < index.term_runs[terms[member] + 1] and index.run_segments[run] == segment:
            start, size = index.run_starts[run], index.run_sizes[run]
            run += 1
        spans[2 * member], spans[2 * member + 1] = start, start + size
        next_runs[member] = run


@kernel
def _score(
    postings: np.ndarray,
    norms: np.ndarray,
    plan: Plan,
    units: tuple[int, int],
    spans: np.ndarray,
    floor: float,
    work: Workspace,
) -> tuple[int, int]:
    """Score in full every document that may reach `floor`.

    Return the count of candidates, and the end of the members whose postings were read whole.
    """
    first, end = units
    deferred, bound = end, 0.0
    while deferred > first and bound + plan.weights[deferred - 1] < _DEFERRED_SHARE * floor:
        deferred -= 1
        bound += plan.weights[deferred]
    entry = max(np.float32(floor - bound), _LEAST_SCORE)
    count = read = 0
    for unit in range(first, end):
        weight = plan.weights[unit]
        members = plan.unit_members[unit], plan.unit_members[unit + 1]
        if unit >= deferred:
            size = 0
            for member in range(members[0], members[1]):
                size += spans[2 * member + 1] - spans[2 * member]
            if count < size:
                count = _drop_hopeless(work, count, np.float32(floor - bound))
            bound -= weight
            entry = _NEVER
            if count * (members[1] - members[0]) * _BISECTION_COST < size:
                _look_up(postings, norms, plan.probabilities, members, spans, weight, work, count)
                continue
        count = _read(
            postings, norms, plan.probabilities, members, spans, weight, entry, work, count
        )
        read = members[1]
    return count, read


@kernel
def _read(
    postings: np.ndarray,
    norms: np.ndarray,
    probabilities: np.ndarray,
    members: tuple[int, int],
    spans: np.ndarray,
    weight: float,
    entry: float,
    work: Workspace,
    count: int,
) -> int:
    """Add a unit to all its documents. Those whose score passes `entry` become candidates."""
    scores, pooled, candidates = work
    first, last = members[0], members[1] - 1
    for member in range(first, last):
        probability = probabilities[member]
        for place in _span(spans, member):
            row, frequency = _unpack(postings[place])
            pooled[row] += probability * frequency
    # The last member completes the sums of its own documents, and the others collect the rest.
    for member in range(last, first - 1, -1):
        probability = probabilities[member] if member == last else _ZERO
        for place in _span(spans, member):
            row, frequency = _unpack(postings[place])
            frequency *= probability
            if first < last:
                frequency += pooled[row]
                pooled[row] = 0
            old = scores[row]
            scores[row] = new = old + _bm25(weight, frequency, norms[row])
            if new >= entry and old < entry:
                candidates[count] = row
                count += 1
    return count


@kernel
def _look_up(
    postings: np.ndarray,
    norms: np.ndarray,
    probabilities: np.ndarray,
    members: tuple[int, int],
    spans: np.ndarray,
    weight: float,
    work: Workspace,
    count: int,
) -> None:
    """Add a unit to the candidates only, finding each by bisection."""
    for candidate in range(count):
        wanted = work.candidates[candidate]
        pooled = _ZERO
        for member in range(members[0], members[1]):
            place, size = spans[2 * member], spans[2 * member + 1] - spans[2 * member]
            while size > 1:
                half = size >> 1
                place += half * (postings[np.uint64(place + half)] >> FREQUENCY_BITS <= wanted)
                size -= half
            if size:
                row, frequency = _unpack(postings[place])
                pooled += probabilities[member] * frequency if row == wanted else _ZERO
        work.scores[wanted] += _bm25(weight, pooled, norms[wanted])


@kernel
def _drop_hopeless(work: Workspace, count: int, least: float) -> int:
    kept = 0
    for candidate in range(count):
        row = work.candidates[candidate]
        work.candidates[np.uint64(kept)] = row
        kept += work.scores[row] >= least
    return kept


@kernel
def _clear(
    scores: np.ndarray, postings: np.ndarray, spans: np.ndarray, first: int, end: int
) -> None:
    size = 0
    for member in range(first, end):
        size += spans[2 * member + 1] - spans[2 * member]
    if size * _CLEARING_COST > len(scores):
        for row in range(len(scores)):
            scores[row] = 0
        return
    for member in range(first, end):
        for place in _span(spans, member):
            scores[_unpack(postings[place])[0]] = 0


@kernel
def _span(spans: np.ndarray, member: int) -> range:
    """Unsigned places spare Numba its check for negative indices."""
    return range(np.uint64(spans[2 * member]), np.uint64(spans[2 * member + 1]))


@kernel
def _unpack(posting: int) -> tuple[np.uint16, np.float32]:
    return np.uint16(posting >> FREQUENCY_BITS), np.float32(posting & MAX_FREQUENCY)


@kernel
def _bm25(weight: float, frequency: float, norm: float) -> float:
    return weight * (frequency / (frequency + norm))
