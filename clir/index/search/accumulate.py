"""Kernels that sum BM25 scores over one segment.

A unit of a batch is given as its members, `low` to `high`. Reading a unit and looking it up do the
same arithmetic in the same order, so a score does not depend on which was chosen.
"""

from typing import NamedTuple

import numpy as np

from clir.bm25 import term_score
from clir.index.layout import SEGMENT_ROWS
from clir.jit import kernel, lowest_bit

NEVER = np.float32(np.inf)
_ZERO = np.float32(0)
_ONE = np.uint64(1)
_SWEPT_TOGETHER = 64  # the bits of an integer, and a divisor of SEGMENT_ROWS
compiled_term_score = kernel(term_score)


class Workspace(NamedTuple):
    """One thread's arrays over the rows of a segment. `scores` and `group_tf` rest at zero."""

    scores: np.ndarray
    group_tf: np.ndarray  # a group's Σ p·tf
    candidates: np.ndarray
    passed: np.ndarray  # the candidates of one query among several
    places: np.ndarray  # of each candidate in a list

    @staticmethod
    def new() -> "Workspace":
        scores, group_tf = np.zeros((2, SEGMENT_ROWS), np.float32)
        candidates, passed = np.zeros((2, SEGMENT_ROWS + 1), np.uint16)
        return Workspace(scores, group_tf, candidates, passed, np.zeros(SEGMENT_ROWS, np.uint64))


class Lists(NamedTuple):
    """The members of a batch within one segment: m has the postings `starts[m]` to `ends[m]`."""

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
    scores, group_tf, candidates, _, _ = work
    last = high - 1
    for member in range(low, last):
        share = shares[member]
        for place in range(starts[member], ends[member]):
            group_tf[rows[place]] += share * frequencies[place]
    # The last member completes the sums of its own documents, and the others collect the rest.
    for member in range(last, low - 1, -1):
        share = shares[member] if member == last else _ZERO
        for place in range(starts[member], ends[member]):
            row, frequency = rows[place], share * frequencies[place]
            if low < last:
                frequency += group_tf[row]
                group_tf[row] = 0
            old = scores[row]
            scores[row] = new = old + compiled_term_score(weight, frequency, norms[row])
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
    scores, group_tf, candidates, _, places = work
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
            group_tf[candidates[n]] += shares[member] * np.uint8(frequencies[places[n]] * found)
    for n in range(count):
        row = candidates[n]
        scores[row] += compiled_term_score(weight, group_tf[row], norms[row])
        group_tf[row] = 0


@kernel
def sweep(work: Workspace, rows: int, entry: float) -> int:
    """Make candidates of all rows that reach `entry`, with no branch that is hard to predict.

    Each block of rows gets a mask of them, and each round takes one bit from every mask left.
    """
    masks, starts = work.places, work.passed  # neither is in use now
    count = left = np.uint64(0)
    for block in range((rows + _SWEPT_TOGETHER - 1) // _SWEPT_TOGETHER):
        start, mask = np.uint64(block * _SWEPT_TOGETHER), np.uint64(0)
        for offset in range(_SWEPT_TOGETHER):  # vectorised
            mask |= np.uint64(work.scores[start + np.uint64(offset)] >= entry) << np.uint64(offset)
        masks[left], starts[left] = mask, start
        left += np.uint64(mask != 0)
    while left:
        blocks, left = left, np.uint64(0)
        for n in range(blocks):
            mask, start = masks[n], starts[n]
            work.candidates[count + n] = start + lowest_bit(mask)
            mask &= mask - _ONE
            masks[left], starts[left] = mask, start
            left += np.uint64(mask != 0)
        count += blocks
    return np.int64(count).item()


@kernel
def drop_hopeless(work: Workspace, count: int, least: float) -> int:
    kept = 0
    for candidate in range(count):
        row = work.candidates[candidate]
        work.candidates[np.uint64(kept)] = row
        kept += work.scores[row] >= least
    return kept
