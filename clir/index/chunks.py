"""Kernels that turn text into term counts, asking the analyzer about each distinct chunk once.

A chunk is a run of bytes between white space, known by its 64-bit hash. Finding, numbering and
counting are separate loops: each is then short enough for its cache misses to overlap.
"""

from typing import NamedTuple

import numpy as np

from clir.index.layout import MAX_FREQUENCY
from clir.jit import kernel

_FNV_BASIS = np.uint64(0xCBF29CE484222325)
_FNV_PRIME = np.uint64(0x100000001B3)
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_IS_SPACE = np.array([byte < 128 and chr(byte).isspace() for byte in range(256)])

SLOT = np.dtype([("hash", np.uint64), ("chunk", np.int32), ("count", np.uint32)], align=True)
# The terms of a chunk are those from its `first` up to the next chunk's.
CHUNK = np.dtype(
    [("first", np.uint32), ("before", np.uint8), ("signs", np.uint8), ("after", np.uint8)],
    align=True,
)
FIELD_END = 0  # the number of the chunk that follows each title and each text


class Analyses(NamedTuple):
    """What the analyzer said of each chunk."""

    chunks: np.ndarray  # CHUNK
    terms: np.ndarray  # uint32 serials
    letter: int  # the serial of a lone `a` that is a letter


@kernel
def find_chunks(text: np.ndarray, hashes: np.ndarray, ends: np.ndarray) -> int:
    """Fill in the FNV-1a hash and the end of each chunk, without a branch. Return their count."""
    count = np.uint64(0)
    digest = _FNV_BASIS
    inside = False
    for place in range(len(text)):
        byte = text[place]
        space = _IS_SPACE[byte]
        hashes[count] = digest
        ends[count] = place
        count += np.uint64(inside & space)
        digest = _FNV_BASIS if space else (digest ^ byte) * _FNV_PRIME
        inside = not space
    return int(count)


@kernel
def number_chunks(
    hashes: np.ndarray, table: np.ndarray, known: int, numbers: np.ndarray, fresh: np.ndarray
) -> int:
    """Number and count chunks in an open-addressed table whose size is a power of two.

    New chunks are numbered from `known` on. List where each first stands, and return how many.
    """
    mask = np.uint64(len(table) - 1)
    added = 0
    for place in range(len(hashes)):
        digest = hashes[place]
        at = (digest * _GOLDEN) >> np.uint64(32) & mask
        while table[at].hash != digest:
            if table[at].count == 0:
                table[at].hash = digest
                table[at].chunk = known + added
                fresh[added] = place
                added += 1
            else:
                at = (at + np.uint64(1)) & mask
        table[at].count += 1
        numbers[place] = table[at].chunk
    return added


@kernel
def count_terms(
    numbers: np.ndarray,
    analyses: Analyses,
    tally: np.ndarray,
    offsets: np.ndarray,
    terms: np.ndarray,
    counts: np.ndarray,
) -> None:
    """Fill in each document's term vector. `tally`, one count per serial, starts and ends zero."""
    size = 0
    fields = 0
    for place in range(len(numbers)):
        number = numbers[place]
        chunk = analyses.chunks[number]
        for at in range(chunk.first, analyses.chunks[number + 1].first):
            size = _count(analyses.terms[at], tally, terms, size)
        if number == FIELD_END:
            fields += 1
            if fields % 2 == 0:
                offsets[fields // 2] = size
                for entry in range(offsets[fields // 2 - 1], size):
                    counts[entry] = min(tally[terms[entry]], MAX_FREQUENCY)
                    tally[terms[entry]] = 0
        elif chunk.signs:
            # Before the first chunk, -1 finds the last, which is a field's end as well.
            before, after = analyses.chunks[numbers[place - 1]], analyses.chunks[numbers[place + 1]]
            if before.before & chunk.signs & after.after:
                size = _count(np.uint32(analyses.letter), tally, terms, size)


@kernel
def _count(term: int, tally: np.ndarray, terms: np.ndarray, size: int) -> int:
    terms[size] = term
    tally[term] += 1
    return size + (tally[term] == 1)
