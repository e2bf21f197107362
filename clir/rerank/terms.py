"""What a collection says about single terms."""

from typing import NamedTuple

import numpy as np

from clir.retrieval import Retriever


class TermStatistics(NamedTuple):
    """Aligned arrays. A term that no document holds has 0 in all but `numbers`."""

    numbers: np.ndarray
    documents: np.ndarray
    idf: np.ndarray
    # Occurrences in a document that holds the term: high for topics, near 1 for function words.
    burstiness: np.ndarray


def idf(documents: np.ndarray, document_count: int) -> np.ndarray:
    return np.log((document_count + 1) / (documents + 0.5))


def term_statistics(retriever: Retriever, numbers: np.ndarray) -> TermStatistics:
    documents = retriever.document_frequencies(numbers)
    return TermStatistics(
        numbers,
        documents,
        idf(documents, retriever.document_count) * (documents > 0),
        retriever.collection_frequencies(numbers) / np.maximum(documents, 1),
    )
