"""How often some documents hold some terms."""

import numpy as np

from clir.jit import kernel
from clir.retrieval import Retriever, TermVectors

_BUCKETS = 1024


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
