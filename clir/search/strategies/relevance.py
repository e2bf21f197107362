"""A relevance model: the terms that mark a query's top documents."""

import numpy as np

from clir.retrieval import Retriever, TermVectors
from clir.terms.statistics import term_statistics
from clir.terms.vectors import document_lengths

# A document counts as its score to this power, so a clear winner is not diluted by near misses.
SCORE_POWER = 4


def beliefs_in(scores: np.ndarray, factors: np.ndarray | float = 1.0) -> np.ndarray:
    """In the top documents. They sum to 1."""
    beliefs = factors * (scores.astype(np.float64) / scores[:1]) ** SCORE_POWER
    return beliefs / beliefs.sum()


def relevance_model(
    retriever: Retriever, vectors: TermVectors, beliefs: np.ndarray, size: int
) -> dict[str, float]:
    """The heaviest terms, with weights that sum to 1.

    A term weighs idf × √burstiness × Σ belief × ln(1 + tf) / √length over the documents.
    """
    if not len(beliefs):
        return {}
    scale = np.repeat(beliefs / np.sqrt(document_lengths(vectors)), np.diff(vectors.offsets))
    numbers, places = np.unique(vectors.terms, return_inverse=True)
    statistics = term_statistics(retriever, numbers)
    weights = np.bincount(places, scale * np.log1p(vectors.counts))
    # A term of one document can find no other.
    weights *= statistics.idf * np.sqrt(statistics.burstiness) * (statistics.documents > 1)
    heaviest = np.argsort(-weights, kind="stable")[: min(size, np.count_nonzero(weights))]
    shares = weights[heaviest] / weights[heaviest].sum()
    return dict(zip(retriever.term_texts(numbers[heaviest]), shares.tolist(), strict=True))
