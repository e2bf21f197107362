"""Scores that k documents are known to reach before the search starts.

Without them, a query with a rare term prunes nothing until it has passed k documents with it.
"""

import numpy as np

from clir.index.layout import Postings
from clir.index.search.accumulate import compiled_term_score
from clir.index.search.batch import QueryBatch
from clir.index.search.best import hit, keep_best, kth_score
from clir.jit import kernel

_USUAL_SATURATION = 0.6  # a unit that could not raise the floor with this is not sampled
_SAMPLED = 64  # postings of a unit, beyond k


@kernel
def first_floors(
    index: Postings,
    norms: np.ndarray,
    batch: QueryBatch,
    allowed: np.ndarray,
    k: int,
    floors: np.ndarray,
) -> None:
    """Raise each floor to a score that one unit of its query alone gives to k sampled documents."""
    sample = np.empty(k + _SAMPLED, np.int64)
    saturations = np.full(len(batch.twins), -1, np.float32)  # for the envelope's units
    for query in range(len(floors)):
        for unit in range(batch.query_units[query], batch.query_units[query + 1]):
            if batch.weights[unit] * _USUAL_SATURATION <= floors[query]:
                continue
            saturation = saturations[batch.twins[unit]] if len(saturations) else np.float32(-1)
            if saturation < 0:
                saturation = _kth_saturation(index, norms, batch, unit, allowed, k, sample)
            if len(saturations):
                saturations[batch.twins[unit]] = saturation
            floors[query] = max(floors[query], batch.weights[unit] * saturation)


@kernel
def _kth_saturation(
    index: Postings,
    norms: np.ndarray,
    batch: QueryBatch,
    unit: int,
    allowed: np.ndarray,
    k: int,
    sample: np.ndarray,
) -> np.float32:
    """A tf / (tf + norm) that k documents reach, among the first of the unit's last member."""
    member, size = batch.unit_members[unit + 1] - 1, 0
    first_run, end_run = index.list_runs[batch.lists[member] :][:2]
    if index.run_sizes[first_run:end_run].sum() < k:
        return np.float32(0)
    for run in range(first_run, end_run):
        start, first = index.segment_starts[index.run_segments[run]], index.run_starts[run]
        for place in range(first, first + min(index.run_sizes[run], len(sample) - size)):
            row = start + index.rows[place]
            frequency = batch.shares[member] * index.frequencies[place]
            sample[size] = hit(compiled_term_score(np.float32(1), frequency, norms[row]), size)
            size += len(allowed) == 0 or allowed[row]
    keep_best(sample, size if size >= k else 0, k)
    return kth_score(sample, size, k)
