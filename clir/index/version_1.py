"""The forward index of format version 1, which kept no order of terms.

A document's terms are listed by rising serial. An entry is the varint `2 × gap + (frequency > 1)`,
where the gap is from the serial before, and then the frequency as a varint if above 1.
"""

from collections.abc import Callable

import numpy as np

from clir.arrays import offsets_of
from clir.artefact import Artefact
from clir.index.forward import read_varint
from clir.jit import kernel
from clir.retrieval import TermSequences, TermVectors


class UnorderedForward:
    """`analyse` gives the order of the terms of some rows, slowly, from their stored text."""

    def __init__(self, artefact: Artefact, analyse: Callable[[np.ndarray], TermSequences]) -> None:
        self._artefact, self.term_sequences = artefact, analyse

    def term_vectors(self, rows: np.ndarray) -> TermVectors:
        stored = self._artefact
        offsets = offsets_of(stored["forward_sizes"][rows])
        serials, counts = np.empty((2, offsets[-1]), np.int32)
        _decode(stored["forward"], stored["forward_offsets"][rows], offsets, serials, counts)
        return TermVectors(offsets, stored["numbers"].take(serials), counts)


@kernel
def _decode(
    code: np.ndarray,
    starts: np.ndarray,
    offsets: np.ndarray,
    serials: np.ndarray,
    counts: np.ndarray,
) -> None:
    for document in range(len(starts)):
        place, serial = starts[document], 0
        for entry in range(offsets[document], offsets[document + 1]):
            value, place = read_varint(code, place)
            serial += value >> 1
            serials[entry] = serial
            counts[entry] = 1
            if value & 1:
                counts[entry], place = read_varint(code, place)
