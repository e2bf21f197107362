"""Inversion: batches of analysed documents become segments of postings."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from clir.arrays import offsets_of
from clir.index.forward import Encoded, encode
from clir.index.layout import FREQUENCY_BASE, SEGMENT_ROWS
from clir.index.store import Block
from clir.index.write.counting import count_serials
from clir.jit import uncounted_kernel
from clir.retrieval import TermSequences, TermVectors

# Long documents end a segment early, which bounds the memory that sorting it takes.
SEGMENT_POSTINGS = 2**23
_LOW_BYTE = FREQUENCY_BASE - 1


class Batch(NamedTuple):
    """Analysed documents, no more than fit in a segment. Their terms are serials."""

    ids: list[str]
    vectors: TermVectors
    lengths: np.ndarray
    encoded: Encoded
    blocks: list[Block]

    @classmethod
    def of(
        cls, ids: list[str], sequences: TermSequences, serials: int, blocks: list[Block]
    ) -> "Batch":
        vectors, lengths = count_serials(sequences, serials)
        return cls(ids, vectors, lengths, encode(sequences), blocks)


class Runs(NamedTuple):
    """For each run of a segment: its posting list (by serial), its size and its sum of tf."""

    lists: np.ndarray
    sizes: np.ndarray
    sums: np.ndarray


class Segment(NamedTuple):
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


def invert(batches: list[Batch], serials: int) -> Segment:
    """A counting sort of the postings by posting list. It keeps each run in document order."""
    tallies = np.zeros((2 * serials, 2), np.uint32)
    for batch in batches:
        _tally(batch.vectors, tallies)
    lists = np.flatnonzero(tallies[:, 0]).astype(np.uint32)
    runs = Runs(lists, tallies[lists, 0].astype(np.int32), tallies[lists, 1])
    starts = offsets_of(runs.sizes)
    places = np.zeros(len(tallies), np.uint32)
    places[lists] = starts[:-1]
    rows, frequencies = np.empty(starts[-1], np.uint16), np.empty(starts[-1], np.uint8)
    first_row = 0
    for batch in batches:
        _scatter(batch.vectors, first_row, places, rows, frequencies)
        first_row += len(batch.ids)
    return Segment(rows, frequencies, runs)


@uncounted_kernel
def _tally(vectors: TermVectors, tallies: np.ndarray) -> None:
    """Add to each list's size, and to the sum of its frequencies."""
    for entry in range(len(vectors.terms)):
        number, count = np.uint32(2 * vectors.terms[entry]), vectors.counts[entry]
        tallies[number, 0] += 1
        tallies[number, 1] += count & _LOW_BYTE
        if count >= FREQUENCY_BASE:
            tallies[number + 1, 0] += 1
            tallies[number + 1, 1] += count // FREQUENCY_BASE


@uncounted_kernel
def _scatter(
    vectors: TermVectors,
    first_row: int,
    places: np.ndarray,
    rows: np.ndarray,
    frequencies: np.ndarray,
) -> None:
    """Put each posting at its list's next place."""
    offsets, terms, counts = vectors
    for document in range(len(offsets) - 1):
        for entry in range(np.uint64(offsets[document]), np.uint64(offsets[document + 1])):
            number, count = np.uint32(2 * terms[entry]), counts[entry]
            while True:
                place = places[number]
                places[number] = place + 1
                rows[place], frequencies[place] = first_row + document, count & _LOW_BYTE
                if count < FREQUENCY_BASE:
                    break
                number, count = np.uint32(number + 1), count // FREQUENCY_BASE
