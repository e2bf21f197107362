"""The forward index: each document's terms and their frequencies.

An entry is the varint `2 × serial + (frequency > 1)`, then the frequency as a varint if above 1.
A varint has seven bits in each byte, lowest first, and the top bit set in all bytes but its last.
Common terms are seen early, so their serials are short.
"""

import numpy as np

from clir.artefact import Artefact
from clir.index.layout import offsets_of
from clir.jit import kernel
from clir.retrieval import TermVectors

_MORE = 0x80
_MOST_ENTRY_BYTES = 8


def encode(vectors: TermVectors) -> tuple[np.ndarray, np.ndarray]:
    """The bytes of these documents, and how many belong to each."""
    code = np.empty(_MOST_ENTRY_BYTES * len(vectors.terms), np.uint8)
    offsets = np.zeros_like(vectors.offsets)
    _encode(*vectors, code, offsets)
    return code[: offsets[-1]], np.diff(offsets)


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
def _encode(
    offsets: np.ndarray, serials: np.ndarray, counts: np.ndarray, code: np.ndarray, ends: np.ndarray
) -> None:
    place = 0
    for document in range(len(offsets) - 1):
        for entry in range(offsets[document], offsets[document + 1]):
            repeated = counts[entry] > 1
            place = _write(code, place, 2 * serials[entry] + repeated)
            if repeated:
                place = _write(code, place, np.int64(counts[entry]))
        ends[document + 1] = place


@kernel
def _decode(
    code: np.ndarray,
    starts: np.ndarray,
    offsets: np.ndarray,
    serials: np.ndarray,
    counts: np.ndarray,
) -> None:
    for document in range(len(starts)):
        place = starts[document]
        for entry in range(offsets[document], offsets[document + 1]):
            value, place = _read(code, place)
            serials[entry] = value >> 1
            counts[entry] = 1
            if value & 1:
                counts[entry], place = _read(code, place)


@kernel
def _write(code: np.ndarray, place: int, value: int) -> int:
    while value >= _MORE:
        code[place] = value | _MORE
        value >>= 7
        place += 1
    code[place] = value
    return place + 1


@kernel
def _read(code: np.ndarray, place: int) -> tuple[int, int]:
    value = shift = 0
    while code[place] >= _MORE:
        value |= (code[place] - _MORE) << shift
        shift += 7
        place += 1
    return value | code[place] << shift, place + 1
