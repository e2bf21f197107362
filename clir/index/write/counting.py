"""From numbered chunks to each document's term vector, on any thread."""

from typing import NamedTuple

import numpy as np

from clir.index.layout import MAX_FREQUENCY
from clir.index.write.chunks import FIELD_END
from clir.jit import kernel
from clir.retrieval import TermVectors

NO_TERM = 0  # the serial of a word that is not indexed


class Analysed(NamedTuple):
    """Each document's title and text as chunk numbers, and the terms of each chunk."""

    numbers: np.ndarray
    firsts: np.ndarray  # chunk c has `serials[firsts[c]:firsts[c + 1]]`
    serials: np.ndarray
    sole_serials: np.ndarray  # a chunk's only serial; NO_TERM if it has none; -n if it has n > 1
    serial_count: int


@kernel
def term_vectors(analysed: Analysed, documents: int) -> TermVectors:
    numbers, firsts, serials, sole_serials, serial_count = analysed
    # A separate loop for the look-ups lets their cache misses overlap.
    found, room = np.empty(len(numbers), np.int32), 1
    for place in range(len(numbers)):
        found[place] = sole_serials[numbers[place]]
        room += max(1, -found[place])
    offsets = np.zeros(documents + 1, np.int64)
    terms, counts = np.empty(room, np.int32), np.empty(room, np.int32)
    tally = np.zeros(serial_count, np.uint32)
    place = size = 0
    for document in range(documents):
        start, fields = size, 0
        tally[NO_TERM] = 1  # as if seen, so it is never listed
        while fields < 2:
            number, term = numbers[np.uint64(place)], found[np.uint64(place)]
            if term >= 0:
                size = _count(term, tally, terms, size)
            else:
                for at in range(firsts[number], firsts[number + 1]):
                    size = _count(serials[at], tally, terms, size)
            fields += number == FIELD_END
            place += 1
        for entry in range(start, size):
            term = terms[np.uint64(entry)]
            counts[np.uint64(entry)] = min(tally[np.uint32(term)], MAX_FREQUENCY)
            tally[np.uint32(term)] = 0
        offsets[document + 1] = size
    return TermVectors(offsets, terms[:size].copy(), counts[:size].copy())


@kernel
def _count(term: int, tally: np.ndarray, terms: np.ndarray, size: int) -> int:
    seen = tally[np.uint32(term)]
    terms[np.uint64(size)] = term
    tally[np.uint32(term)] = seen + 1
    return size + (seen == 0)
