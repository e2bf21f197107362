"""Inversion: batches of analysed documents become segments of postings."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from clir.index.forward import Encoded
from clir.index.layout import FREQUENCY_BASE, SEGMENT_ROWS
from clir.index.store import Block
from clir.retrieval import TermVectors

# Long documents end a segment early, which bounds the memory that sorting it takes.
SEGMENT_POSTINGS = 2**23
# Read as one little-endian integer, an entry sorts by list, then by row.
_ENTRY = np.dtype([("frequency", "<u2"), ("row", "<u2"), ("list", "<u4")])


class Batch(NamedTuple):
    """Analysed documents, no more than fit in a segment. Their terms are serials."""

    ids: list[str]
    vectors: TermVectors
    encoded: Encoded
    blocks: list[Block]


class Runs(NamedTuple):
    """For each run of a segment: its list, counted by serial, its size and its frequencies' sum."""

    lists: np.ndarray
    sizes: np.ndarray
    sums: np.ndarray


class Segment(NamedTuple):
    batches: list[Batch]
    rows: np.ndarray
    frequencies: np.ndarray
    runs: Runs


def fill_segments(batches: Iterable[Batch]) -> Iterator[list[Batch]]:
    """The batches of each segment. There is always at least one segment, if only an empty one."""
    members: list[Batch] = []
    rows = postings = 0
    for batch in batches:
        rows, postings = rows + len(batch.ids), postings + len(batch.vectors.terms)
        if members and (rows > SEGMENT_ROWS or postings > SEGMENT_POSTINGS):
            yield members
            members, rows, postings = [], len(batch.ids), len(batch.vectors.terms)
        members.append(batch)
    yield members


def invert(batches: list[Batch]) -> Segment:
    none = np.zeros(0, np.int32)
    sizes = np.concatenate([none, *(np.diff(batch.vectors.offsets) for batch in batches)])
    entries = np.empty(sizes.sum(), _ENTRY)
    entries["row"] = np.repeat(np.arange(len(sizes), dtype=np.uint16), sizes)
    entries["frequency"] = np.concatenate([none, *(batch.vectors.counts for batch in batches)])
    entries["list"] = 2 * np.concatenate([none, *(batch.vectors.terms for batch in batches)])
    large = entries[entries["frequency"] >= FREQUENCY_BASE]
    large["frequency"] //= FREQUENCY_BASE
    large["list"] += 1
    packed = np.concatenate([entries.view("<u8"), large.view("<u8")])
    packed.sort()
    entries = packed.view(_ENTRY)

    lists, frequencies = entries["list"], entries["frequency"].astype(np.uint8)
    is_first = np.ones(len(lists), np.bool_)
    np.not_equal(lists[1:], lists[:-1], out=is_first[1:])
    starts = np.flatnonzero(is_first)
    run_sizes = np.diff(starts, append=len(lists)).astype(np.int32)
    runs = Runs(lists[starts], run_sizes, np.add.reduceat(frequencies, starts, dtype=np.uint32))
    return Segment(batches, entries["row"].copy(), frequencies, runs)
