"""What a collection says about single terms."""

from typing import NamedTuple

import numpy as np

from clir.bm25 import idf
from clir.retrieval import Retriever

# A rare term's burstiness is smoothed as if two more documents held it three times in all.
_PRIOR_DOCUMENTS, _PRIOR_OCCURRENCES = 2, 3
# A term weighs its burstiness to this power, which keeps words such as `how` and `should` down.
BURSTINESS_POWER = 0.6


class TermStatistics(NamedTuple):
    """Aligned arrays. A term that no document holds has an idf of 0."""

    numbers: np.ndarray
    documents: np.ndarray
    idf: np.ndarray
    # Occurrences in a document that holds the term: high for topics, near 1 for function words.
    burstiness: np.ndarray


def term_statistics(retriever: Retriever, numbers: np.ndarray) -> TermStatistics:
    documents = retriever.document_frequencies(numbers)
    occurrences = retriever.collection_frequencies(numbers)
    return TermStatistics(
        numbers,
        documents,
        idf(documents, retriever.document_count, np.log) * (documents > 0),
        (occurrences + _PRIOR_OCCURRENCES) / (documents + _PRIOR_DOCUMENTS),
    )
