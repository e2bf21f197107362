"""How often some documents hold some terms."""

from typing import NamedTuple

import numpy as np

from clir.jit import kernel
from clir.retrieval import Retriever, TermSequences, TermVectors

_BUCKETS = 1024
_SCATTER = 2654435761  # Knuth's multiplicative hash


class Vocabulary(NamedTuple):
    """Some terms as `numbers[places]`, where `numbers` are distinct, in the order of first use."""

    numbers: np.ndarray
    places: np.ndarray


@kernel
def vocabulary_of(terms: np.ndarray) -> Vocabulary:
    """Like `np.unique`, but by hashing, which is ten times as fast."""
    size = 16
    while size < len(terms) + len(terms) // 2:
        size *= 2
    slots = np.full(size, -1, np.int32)
    numbers, places = np.empty(len(terms), np.int32), np.empty(len(terms), np.int32)
    count = 0
    for at in range(len(terms)):
        slot = (terms[at] * _SCATTER >> 16) & (size - 1)
        while slots[slot] >= 0 and numbers[slots[slot]] != terms[at]:
            slot = (slot + 1) & (size - 1)
        if slots[slot] < 0:
            slots[slot], numbers[count] = count, terms[at]
            count += 1
        places[at] = slots[slot]
    return Vocabulary(numbers[:count], places)


@kernel
def count_terms(sequences: TermSequences, most: int) -> TermVectors:
    """A term counts at `most` so many times in a document."""
    numbers, places = vocabulary_of(sequences.terms)
    entries = np.full(len(numbers), -1, np.int64)  # where each term was listed last
    offsets = np.zeros(len(sequences.offsets), np.int64)
    terms, counts = np.empty(len(places), np.int32), np.zeros(len(places), np.int32)
    size = 0
    for document in range(len(offsets) - 1):
        for at in range(sequences.offsets[document], sequences.offsets[document + 1]):
            if entries[places[at]] < offsets[document]:
                entries[places[at]], terms[size] = size, numbers[places[at]]
                size += 1
            entry = entries[places[at]]
            counts[entry] = min(counts[entry] + 1, most)
        offsets[document + 1] = size
    return TermVectors(offsets, terms[:size], counts[:size])


@kernel
def term_sums(sequences: TermSequences, places: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each row of values by place in the vocabulary: each document's sum, and its title's."""
    sums = np.zeros((2, len(values), len(sequences.title_sizes)))
    for row in range(len(values)):
        for document, title in enumerate(sequences.title_sizes):
            start, total = sequences.offsets[document], 0.0
            for at in range(start, start + title):
                total += values[row, np.uint32(places[at])]
            sums[1, row, document] = total
            for at in range(start + title, sequences.offsets[document + 1]):
                total += values[row, np.uint32(places[at])]
            sums[0, row, document] = total
    return sums


def columns_of(numbers: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """For each of some distinct term numbers, its place among the `wanted` ones, or -1."""
    places = vocabulary_of(np.concatenate((numbers, wanted))).places[len(numbers) :]
    columns = np.full(len(numbers) + len(wanted), -1, np.int32)
    columns[places] = np.arange(len(wanted))
    return columns[: len(numbers)]


def term_frequencies(vectors: TermVectors, numbers: np.ndarray) -> np.ndarray:
    """A matrix of documents by the given term numbers."""
    frequencies = np.zeros((len(vectors.offsets) - 1, len(numbers)))
    chains = np.full(_BUCKETS + len(numbers), -1, np.int32)
    _gather(vectors.offsets, vectors.terms, vectors.counts, numbers, chains, frequencies)
    return frequencies


def document_lengths(vectors: TermVectors) -> np.ndarray:
    lengths = np.zeros(len(vectors.offsets) - 1, np.int64)
    _sum_counts(vectors.offsets, vectors.counts, lengths)
    return lengths


def length_norms(retriever: Retriever, vectors: TermVectors) -> np.ndarray:
    """BM25's norm for each document. Their own mean length stands in if the engine gives none."""
    lengths = document_lengths(vectors)
    return retriever.bm25.norms(
        lengths, retriever.mean_length or lengths.sum() / max(len(lengths), 1)
    )


@kernel
def _sum_counts(offsets: np.ndarray, counts: np.ndarray, lengths: np.ndarray) -> None:
    for document in range(len(lengths)):
        for place in range(offsets[document], offsets[document + 1]):
            lengths[document] += counts[place]


@kernel
def _gather(
    offsets: np.ndarray,
    terms: np.ndarray,
    counts: np.ndarray,
    numbers: np.ndarray,
    chains: np.ndarray,
    frequencies: np.ndarray,
) -> None:
    """`chains` is a hash table of columns: each bucket's first, then each column's next."""
    for column in range(len(numbers)):
        bucket = numbers[column] & (_BUCKETS - 1)
        chains[_BUCKETS + column] = chains[bucket]
        chains[bucket] = column
    for document in range(len(offsets) - 1):
        for place in range(offsets[document], offsets[document + 1]):
            column = chains[terms[place] & (_BUCKETS - 1)]
            while column >= 0:
                if numbers[column] == terms[place]:
                    frequencies[document, column] = counts[place]
                column = chains[_BUCKETS + column]
