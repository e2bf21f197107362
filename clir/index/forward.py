"""The forward index: each document's terms in the order of its title and text.

A term is its serial as a varint, which has seven bits in each byte, lowest first, and the top bit
set in all bytes but its last. Common terms are seen early, so their serials are small.
"""

from typing import NamedTuple

import numpy as np

from clir.arrays import offsets_of
from clir.artefact import Artefact
from clir.index.layout import MAX_FREQUENCY
from clir.jit import kernel, prefetch
from clir.retrieval import TermSequences, TermVectors
from clir.terms.vectors import count_terms

_MORE = 0x80
_FETCHED_LINES = 4  # of the cache, which hold a usual document
_MOST_BYTES = 5


class Encoded(NamedTuple):
    """The bytes of some documents, and each one's counts of bytes, terms and title terms."""

    code: np.ndarray
    code_sizes: np.ndarray
    sizes: np.ndarray
    title_sizes: np.ndarray


class Forward:
    def __init__(self, artefact: Artefact) -> None:
        self._code = artefact["forward"]
        self._starts = artefact["forward_offsets"]
        self._sizes = artefact["forward_sizes"]
        self._title_sizes = artefact["title_sizes"]
        self._numbers = artefact["numbers"]

    def term_sequences(self, rows: np.ndarray) -> TermSequences:
        offsets = offsets_of(self._sizes[rows])
        serials = np.empty(offsets[-1], np.int32)
        _decode(self._code, self._starts[rows], offsets, serials)
        return TermSequences(offsets, self._numbers.take(serials), self._title_sizes[rows])

    def term_vectors(self, rows: np.ndarray) -> TermVectors:
        return count_terms(self.term_sequences(rows), MAX_FREQUENCY)


@kernel
def encode(sequences: TermSequences) -> Encoded:
    offsets, serials, title_sizes, _ = sequences
    code = np.empty(_MOST_BYTES * len(serials), np.uint8)
    code_sizes, sizes = np.empty(len(title_sizes), np.int32), np.empty(len(title_sizes), np.int32)
    place = 0
    for document in range(len(sizes)):
        start = place
        for at in range(np.uint64(offsets[document]), np.uint64(offsets[document + 1])):
            place = _write(code, place, serials[at])
        code_sizes[document] = place - start
        sizes[document] = offsets[document + 1] - offsets[document]
    return Encoded(code[:place].copy(), code_sizes, sizes, title_sizes)


@kernel
def _decode(code: np.ndarray, starts: np.ndarray, offsets: np.ndarray, serials: np.ndarray) -> None:
    for document in range(len(starts)):
        for line in range(_FETCHED_LINES):
            prefetch(code, starts[document] + 64 * line)
    for document in range(len(starts)):
        place = starts[document]
        for entry in range(offsets[document], offsets[document + 1]):
            serials[entry], place = read_varint(code, place)


@kernel
def _write(code: np.ndarray, place: int, value: int) -> int:
    """Without a branch for up to three bytes, since their number cannot be predicted."""
    while value >= 1 << 21:
        code[np.uint64(place)] = value | _MORE
        code[np.uint64(place + 1)] = value >> 7 | _MORE
        value >>= 14
        place += 2
    second, third = value >= 1 << 7, value >= 1 << 14
    code[np.uint64(place)] = value | second * _MORE
    code[np.uint64(place + 1)] = value >> 7 | third * _MORE
    code[np.uint64(place + 2)] = value >> 14
    return place + 1 + second + third


@kernel
def read_varint(code: np.ndarray, place: int) -> tuple[int, int]:
    """The value, and the place after it."""
    value = shift = 0
    while code[place] >= _MORE:
        value |= (code[place] - _MORE) << shift
        shift += 7
        place += 1
    return value | code[place] << shift, place + 1
