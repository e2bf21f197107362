"""A relevance model: the terms that mark a query's top documents."""

from typing import NamedTuple

import numpy as np

from clir.query import Query
from clir.retrieval import Retriever, TermVectors
from clir.terms.statistics import term_statistics
from clir.terms.vectors import document_lengths

# A document counts as its score to this power, so a clear winner is not diluted by near misses.
SCORE_POWER = 4


class RelevanceModel(NamedTuple):
    scores: np.ndarray  # of the documents
    beliefs: np.ndarray  # in the documents; they sum to 1
    vectors: TermVectors
    terms: dict[str, float]  # the heaviest terms; their weights sum to 1


def relevance_model(
    retriever: Retriever, query: Query, documents: int, size: int
) -> RelevanceModel:
    """A term weighs idf × √burstiness × Σ belief × ln(1 + tf) / √length over the documents."""
    keys, scores = retriever.search([query], documents)[0]
    vectors = retriever.term_vectors(keys)
    if not len(keys):
        return RelevanceModel(scores, scores, vectors, {})
    beliefs = (scores.astype(np.float64) / scores[0]) ** SCORE_POWER
    beliefs /= beliefs.sum()
    scale = np.repeat(beliefs / np.sqrt(document_lengths(vectors)), np.diff(vectors.offsets))
    numbers, places = np.unique(vectors.terms, return_inverse=True)
    statistics = term_statistics(retriever, numbers)
    weights = np.bincount(places, scale * np.log1p(vectors.counts))
    # A term of one document can find no other.
    weights *= statistics.idf * np.sqrt(statistics.burstiness) * (statistics.documents > 1)
    heaviest = np.argsort(-weights, kind="stable")[: min(size, np.count_nonzero(weights))]
    shares = weights[heaviest] / weights[heaviest].sum()
    terms = dict(zip(retriever.term_texts(numbers[heaviest]), shares.tolist(), strict=True))
    return RelevanceModel(scores, beliefs, vectors, terms)
