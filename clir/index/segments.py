"""Inversion: batches of analysed documents become segments of postings."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from clir.index import forward
from clir.index.layout import FREQUENCY_BITS, SEGMENT_ROWS, offsets_of
from clir.index.store import Block
from clir.retrieval import TermVectors

# Long documents end a segment early, which bounds the memory that sorting it takes.
SEGMENT_POSTINGS = 2**23


class Batch(NamedTuple):
    """Analysed documents, no more than fit in a segment. Their terms are serials."""

    ids: list[str]
    vectors: TermVectors
    blocks: list[Block]


class Runs(NamedTuple):
    """For each term of a segment: its serial, and its counts of documents and of occurrences."""

    serials: np.ndarray
    sizes: np.ndarray
    occurrences: np.ndarray


class Rows(NamedTuple):
    """For each document of a segment: its counts of terms, distinct terms and forward bytes."""

    lengths: np.ndarray
    sizes: np.ndarray
    code_sizes: np.ndarray


class Segment(NamedTuple):
    ids: list[str]
    blocks: list[Block]
    postings: np.ndarray
    code: np.ndarray
    runs: Runs
    rows: Rows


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
    serials = np.concatenate([none, *(batch.vectors.terms for batch in batches)])
    counts = np.concatenate([none, *(batch.vectors.counts for batch in batches)])
    offsets = offsets_of(sizes)
    code, code_sizes = forward.encode(TermVectors(offsets, serials, counts))
    lengths = np.zeros(len(sizes), np.int32)
    lengths[sizes > 0] = np.add.reduceat(counts, offsets[:-1][sizes > 0], dtype=np.int32)

    # Read as one little-endian integer, a (posting, serial) pair sorts by serial, then by row.
    pairs = np.empty((len(serials), 2), "<u4")
    rows = np.repeat(np.arange(len(sizes), dtype=np.uint32) << FREQUENCY_BITS, sizes)
    np.bitwise_or(rows, counts.view(np.uint32), out=pairs[:, 0])
    pairs[:, 1] = serials
    pairs.view("<u8").ravel().sort()
    postings, serials = pairs[:, 0].copy(), pairs[:, 1]
    is_first = np.ones(len(serials), np.bool_)
    np.not_equal(serials[1:], serials[:-1], out=is_first[1:])
    starts = np.flatnonzero(is_first)
    run_sizes = np.diff(starts, append=len(postings)).astype(np.int32)
    occurrences = np.add.reduceat(postings.astype(np.uint16), starts, dtype=np.uint32)
    return Segment(
        [name for batch in batches for name in batch.ids],
        [block for batch in batches for block in batch.blocks],
        postings,
        code,
        Runs(serials[starts], run_sizes, occurrences),
        Rows(lengths, sizes.astype(np.int32), code_sizes),
    )
