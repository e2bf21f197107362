"""From numbered chunks to each document's terms and their counts, on any thread."""

from typing import NamedTuple

import numpy as np

from clir.index.layout import MAX_FREQUENCY
from clir.index.write.chunks import FIELD_END
from clir.jit import kernel
from clir.retrieval import TermSequences, TermVectors

NO_TERM = 0  # the serial of a word that is not indexed


class Analysed(NamedTuple):
    """Each document's title and text as chunk numbers, and the terms of each chunk."""

    numbers: np.ndarray
    firsts: np.ndarray  # chunk c has `serials[firsts[c]:firsts[c + 1]]`
    serials: np.ndarray
    sole_serials: np.ndarray  # a chunk's only serial; NO_TERM if it has none; -n if it has n > 1
    serial_count: int


@kernel
def term_sequences(analysed: Analysed, documents: int) -> TermSequences:
    numbers, firsts, serials, sole_serials, _ = analysed
    # A separate loop for the look-ups lets their cache misses overlap.
    found, room = np.empty(len(numbers), np.int32), 1
    for place in range(len(numbers)):
        found[place] = sole_serials[numbers[place]]
        room += max(1, -found[place])
    ends = np.zeros(2 * documents + 1, np.int64)  # of each title and each text
    terms = np.empty(room, np.int32)
    place = size = field = 0
    while field < 2 * documents:
        number, term = numbers[np.uint64(place)], found[np.uint64(place)]
        if term >= 0:
            terms[np.uint64(size)] = term
            size += term != NO_TERM
        else:
            for at in range(firsts[number], firsts[number + 1]):
                terms[np.uint64(size)] = serials[at]
                size += serials[at] != NO_TERM
        if number == FIELD_END:
            field += 1
            ends[field] = size
        place += 1
    title_sizes = np.empty(documents, np.int32)
    offsets = np.zeros(documents + 1, np.int64)
    for document in range(documents):
        title_sizes[document] = ends[2 * document + 1] - ends[2 * document]
        offsets[document + 1] = ends[2 * document + 2]
    return TermSequences(offsets, terms[:size], title_sizes, True)


@kernel
def count_serials(sequences: TermSequences, serial_count: int) -> tuple[TermVectors, np.ndarray]:
    """Also each document's length. With a tally for every serial, it needs no hashing."""
    offsets, lengths = np.zeros_like(sequences.offsets), np.zeros_like(sequences.title_sizes)
    terms, counts = np.empty(len(sequences.terms) + 1, np.int32), np.empty_like(sequences.terms)
    tally = np.zeros(serial_count, np.uint32)
    size = 0
    for document in range(len(lengths)):
        start, end = sequences.offsets[document], sequences.offsets[document + 1]
        for at in range(np.uint64(start), np.uint64(end)):
            term = sequences.terms[at]
            seen = tally[np.uint32(term)]
            terms[np.uint64(size)], tally[np.uint32(term)] = term, seen + 1
            size += seen == 0
        for entry in range(np.uint64(offsets[document]), np.uint64(size)):
            counts[entry] = min(tally[np.uint32(terms[entry])], MAX_FREQUENCY)
            lengths[document] += counts[entry]
            tally[np.uint32(terms[entry])] = 0
        offsets[document + 1] = size
    return TermVectors(offsets, terms[:size].copy(), counts[:size].copy()), lengths
