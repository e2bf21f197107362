"""Kernels that sum BM25 scores over one segment.

    score = Σ weight × idf × tf / (tf + norm),    norm = k1 (1 − b + b × length / mean length)

A unit of a plan is given as its members, `low` to `high`. Reading a unit and looking it up do the
same arithmetic in the same order, so a score does not depend on which was chosen.
"""

from typing import NamedTuple

import numpy as np

from clir.index.layout import SEGMENT_ROWS
from clir.jit import kernel

NEVER = np.float32(np.inf)
_ZERO = np.float32(0)
_ONE = np.uint64(1)
_SWEPT_TOGETHER = 64  # a divisor of SEGMENT_ROWS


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
def read(
    lists: Lists,
    low: int,
    high: int,
    weight: float,
    norms: np.ndarray,
    work: Workspace,
    count: int,
    entry: float,
) -> int:
    """Add a unit to all its documents. Those that pass `entry` join the `count` candidates."""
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
            if entry < NEVER:
                candidates[np.uint64(count)] = row
                count += (old < entry) & (new >= entry)
    return count


@kernel
def look_up(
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
def sweep(work: Workspace, rows: int, entry: float) -> int:
    """Make candidates of all rows that reach `entry`. Blocks without any pass in a few cycles."""
    count = 0
    for block in range((rows + _SWEPT_TOGETHER - 1) // _SWEPT_TOGETHER):
        start = np.uint64(block * _SWEPT_TOGETHER)
        passed = np.int32(0)
        for offset in range(_SWEPT_TOGETHER):
            passed = np.int32(passed + (work.scores[start + np.uint64(offset)] >= entry))
        if passed:
            for row in range(start, start + np.uint64(_SWEPT_TOGETHER)):
                work.candidates[np.uint64(count)] = row
                count += work.scores[row] >= entry
    return count


@kernel
def drop_hopeless(work: Workspace, count: int, least: float) -> int:
    kept = 0
    for candidate in range(count):
        row = work.candidates[candidate]
        work.candidates[np.uint64(kept)] = row
        kept += work.scores[row] >= least
    return kept


@kernel
def _bm25(weight: float, frequency: float, norm: float) -> float:
    return weight * (frequency / (frequency + norm))
