"""The forward index: each document's terms and their frequencies, by rising serial.

An entry is the varint `2 × gap + (frequency > 1)`, where the gap is from the serial before, and
then the frequency as a varint if above 1. A varint has seven bits in each byte, lowest first, and
the top bit set in all bytes but its last. Common terms are seen early, so their gaps are small.
"""

from typing import NamedTuple

import numpy as np

from clir.arrays import offsets_of
from clir.artefact import Artefact
from clir.jit import kernel, prefetch
from clir.retrieval import TermVectors

_MORE = 0x80
_FETCHED_LINES = 4  # of the cache, which hold a usual document
_MOST_ENTRY_BYTES = 8


class Encoded(NamedTuple):
    """The bytes of some documents, and each one's counts of bytes, distinct terms and terms."""

    code: np.ndarray
    code_sizes: np.ndarray
    sizes: np.ndarray
    lengths: np.ndarray


def encode(vectors: TermVectors) -> Encoded:
    """Encode up to 2¹⁶ documents."""
    # In few steps, since each return to Python waits for the GIL.
    entries = _entries(vectors)
    entries.sort()
    return _encode(vectors.offsets, entries.view(np.int64))


class Forward:
    def __init__(self, artefact: Artefact) -> None:
        self._code = artefact["forward"]
        self._starts = artefact["forward_offsets"]
        self._sizes = artefact["forward_sizes"]
        self._numbers = artefact["numbers"]

    def term_vectors(self, rows: np.ndarray) -> TermVectors:
        offsets = offsets_of(self._sizes[rows])
        terms, counts = np.empty((2, offsets[-1]), np.int32)
        _decode(self._code, self._starts[rows], offsets, terms, counts)
        return TermVectors(offsets, self._numbers.take(terms), counts)


@kernel
def _entries(vectors: TermVectors) -> np.ndarray:
    """An entry has 16 bits of document, 32 of serial and 16 of frequency."""
    offsets, serials, counts = vectors
    entries = np.empty(len(serials), np.uint64)
    for document in range(len(offsets) - 1):
        for at in range(np.uint64(offsets[document]), np.uint64(offsets[document + 1])):
            entries[at] = document << 48 | np.int64(serials[at]) << 16 | counts[at]
    return entries


@kernel
def _encode(offsets: np.ndarray, entries: np.ndarray) -> Encoded:
    code = np.empty(_MOST_ENTRY_BYTES * len(entries), np.uint8)
    code_sizes = np.empty(len(offsets) - 1, np.int32)
    sizes, lengths = np.empty(len(code_sizes), np.int32), np.empty(len(code_sizes), np.int32)
    place = 0
    for document in range(len(offsets) - 1):
        start, previous, length = place, 0, 0
        for at in range(offsets[document], offsets[document + 1]):
            serial, count = entries[at] >> 16 & 0xFFFFFFFF, entries[at] & 0xFFFF
            place = _write(code, place, 2 * (serial - previous) + (count > 1))
            if count > 1:
                place = _write(code, place, count)
            length += count
            previous = serial
        code_sizes[document], lengths[document] = place - start, length
        sizes[document] = offsets[document + 1] - offsets[document]
    return Encoded(code[:place].copy(), code_sizes, sizes, lengths)


@kernel
def _decode(
    code: np.ndarray,
    starts: np.ndarray,
    offsets: np.ndarray,
    serials: np.ndarray,
    counts: np.ndarray,
) -> None:
    for document in range(len(starts)):
        for line in range(_FETCHED_LINES):
            prefetch(code, starts[document] + 64 * line)
    for document in range(len(starts)):
        place, serial = starts[document], 0
        for entry in range(offsets[document], offsets[document + 1]):
            value, place = _read(code, place)
            serial += value >> 1
            serials[entry] = serial
            counts[entry] = 1
            if value & 1:
                counts[entry], place = _read(code, place)


@kernel
def _write(code: np.ndarray, place: int, value: int) -> int:
    while value >= _MORE:
        code[np.uint64(place)] = value | _MORE
        value >>= 7
        place += 1
    code[np.uint64(place)] = value
    return place + 1


@kernel
def _read(code: np.ndarray, place: int) -> tuple[int, int]:
    value = shift = 0
    while code[place] >= _MORE:
        value |= (code[place] - _MORE) << shift
        shift += 7
        place += 1
    return value | code[place] << shift, place + 1
