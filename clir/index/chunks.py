"""Kernels that turn text into term counts, asking the analyzer about each distinct chunk once.

A chunk is a run of bytes between white space, known by its 64-bit hash. Finding, numbering and
counting are separate loops: each is then short enough for its cache misses to overlap.
"""

from typing import NamedTuple

import numpy as np

from clir.index.layout import MAX_FREQUENCY
from clir.jit import kernel

_BASIS = np.uint64(0xCBF29CE484222325)
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_FACTORS = np.array([0 if b < 128 and chr(b).isspace() else _GOLDEN for b in range(256)], np.uint64)

SLOT = np.dtype([("hash", np.uint64), ("chunk", np.int32), ("count", np.uint32)], align=True)
# The terms of a chunk are those from its `first` up to the next chunk's. Most chunks have one term
# or none, so that is repeated here.
CHUNK = np.dtype(
    [
        ("term", np.uint32),
        ("first", np.uint32),
        ("has_more", np.bool_),
        ("before", np.uint8),
        ("signs", np.uint8),
        ("after", np.uint8),
    ],
    align=True,
)
NO_TERM = 0  # the serial that stands in for the term of a chunk without any
FIELD_END = 0  # the number of the chunk that follows each title and each text


class Analyses(NamedTuple):
    """What the analyzer said of each chunk."""

    chunks: np.ndarray  # CHUNK
    terms: np.ndarray  # uint32 serials
    letter: int  # the serial of a lone `a` that is a letter


@kernel
def find_chunks(text: np.ndarray, hashes: np.ndarray, ends: np.ndarray) -> int:
    """Fill in the hash and the end of each chunk, and return their count.

    The hash works as FNV-1a does. White space multiplies it by 0, so the loop needs no branch.
    """
    count = digest = np.uint64(0)
    for place in range(len(text)):
        byte = text[place]
        hashes[count] = digest
        ends[count] = place
        count += np.uint64((digest != 0) & (_FACTORS[byte] == 0))
        digest = (digest ^ (_BASIS + byte)) * _FACTORS[byte]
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
        at = digest >> np.uint64(32) & mask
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
    """Fill in each document's term vector. `tally` has a zero for each serial."""
    chunks, chunk_terms, letter = analyses
    place = size = 0
    for document in range(len(offsets) - 1):
        start, fields = size, 0
        while fields < 2:
            number = numbers[place]
            chunk = chunks[number]
            term = chunk.term
            # Before the first chunk, -1 finds the last, which is a field's end as well.
            if chunk.signs and (
                chunk.signs & chunks[numbers[place - 1]].before & chunks[numbers[place + 1]].after
            ):
                term = np.uint32(letter)
            size = _count(term, tally, terms, size)
            if chunk.has_more:
                for at in range(chunk.first + 1, chunks[number + 1].first):
                    size = _count(chunk_terms[at], tally, terms, size)
            fields += number == FIELD_END
            place += 1
        for entry in range(start, size):
            counts[entry] = min(tally[terms[entry]], MAX_FREQUENCY)
            tally[terms[entry]] = 0
        offsets[document + 1] = size


@kernel
def _count(term: int, tally: np.ndarray, terms: np.ndarray, size: int) -> int:
    terms[np.uint64(size)] = term
    tally[term] += 1
    return size + ((tally[term] == 1) & (term != NO_TERM))
