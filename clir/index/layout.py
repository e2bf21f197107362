"""The arrays of an index.

A document has a *row*, its place in the order of indexing, and a *key*, its place among the sorted
ids. A term has a *serial*, given when first seen, and a *number*, its place among the sorted terms.
Callers see keys and numbers only, so no result depends on the order of indexing.

    ids, terms, words     sorted strings                               strings.py
    keys, rows            row -> key and key -> row
    numbers               serial -> number
    lengths               row -> count of terms
    postings, run_*       see `Postings`
    forward               row -> serials and frequencies               forward.py
    stored                row -> title and text                        store.py
"""

from typing import NamedTuple

import numpy as np

from clir.artefact import Kind

KIND = Kind("index", 1)

# A posting is a uint32: the row within its segment above, the term frequency below.
FREQUENCY_BITS = 16
MAX_FREQUENCY = 2**FREQUENCY_BITS - 1
SEGMENT_ROWS = 2 ** (32 - FREQUENCY_BITS)


class Postings(NamedTuple):
    """Rows are cut into segments, whose scores fit in the processor's cache.

    A *run* is the postings of one term in one segment, by rising row. Term t has the runs
    `term_runs[t]` to `term_runs[t + 1]`, by rising segment.
    """

    postings: np.ndarray  # uint32
    segment_starts: np.ndarray  # int64 rows, and one more for the end
    term_runs: np.ndarray  # int64
    run_segments: np.ndarray  # int32
    run_starts: np.ndarray  # int64 places in `postings`
    run_sizes: np.ndarray  # int32


def offsets_of(sizes: np.ndarray | list[int]) -> np.ndarray:
    """Where each of some adjoining ranges starts, and where the last one ends."""
    offsets = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=offsets[1:])
    return offsets


def gather(values: np.ndarray, starts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The ranges `values[start:start + size]`, joined."""
    offsets = offsets_of(sizes)
    return values[np.repeat(starts - offsets[:-1], sizes) + np.arange(offsets[-1])]
