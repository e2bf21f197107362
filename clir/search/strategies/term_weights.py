"""Learning term weights: boosted trees that scale each part's weight.

The trees follow the gradient of a smoothed precision through BM25 itself, so a term is judged
together with the rest of its query.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import expit

from clir.bm25 import idf, term_score
from clir.learn.regressors import Regressor, fit_trees, stack
from clir.retrieval import Retriever
from clir.search.strategies.query_parts import QueryParts
from clir.terms.vectors import length_norms, term_frequencies

DOCUMENTS = 100
CUTOFFS = (3, 10, 20)
SOFTNESS = 0.15  # in natural logarithms of the score
TREES = {
    "num_iterations": 100,
    "learning_rate": 0.1,
    "num_leaves": 8,
    "feature_fraction": 0.7,
    "max_bin": 63,
    "lambda_l2": 30.0,
    "min_sum_hessian_in_leaf": 10.0,
}


class TrainingTopic(NamedTuple):
    """One topic's parts, against the documents that they might bring to the top."""

    parts: QueryParts
    scores: sparse.csr_array  # DOCUMENTS documents by parts, at weight 1
    relevant: np.ndarray


def training_topic(
    retriever: Retriever, parts: QueryParts, grades: Mapping[str, int]
) -> TrainingTopic | None:
    """None if no weighting can change the precision."""
    # Flattened weights let in the documents that only weak parts find.
    flattened = parts.query(np.sqrt(parts.prior), len(parts.terms))
    keys = retriever.search([flattened], DOCUMENTS)[0].keys
    relevant = np.zeros(DOCUMENTS, np.float32)
    relevant[: len(keys)] = [grades.get(id, 0) > 0 for id in retriever.document_ids(keys)]
    if not 0 < relevant.sum() < len(keys):
        return None
    vectors = retriever.term_vectors(keys)
    tf = term_frequencies(vectors, parts.numbers)
    tf = np.hstack((tf @ parts.shares.T, tf))
    df = retriever.document_frequencies(parts.numbers)
    weight = idf(np.concatenate((parts.shares @ df, df)), retriever.document_count, np.log)
    scores = np.zeros((DOCUMENTS, len(weight)), np.float32)
    scores[: len(keys)] = term_score(weight, tf, length_norms(retriever, vectors)[:, None])
    return TrainingTopic(parts, sparse.csr_array(scores), relevant)


def fit_term_weights(topics: Sequence[TrainingTopic]) -> Regressor:
    scores = sparse.block_diag([topic.scores for topic in topics], format="csr")
    relevant = np.array([topic.relevant for topic in topics])
    prior = np.concatenate([topic.parts.prior for topic in topics])

    def objective(log_factors: np.ndarray, _: Any) -> tuple[np.ndarray, np.ndarray]:
        weights = (prior * np.exp(log_factors)).astype(np.float32)
        totals = (scores @ weights).reshape(relevant.shape) + np.float32(1e-6)
        gain, attention = _smoothed_precision(np.log(totals), relevant)
        # A part's influence on a document is its share of that document's score.
        slopes = scores.T @ np.stack([(gain / totals).ravel(), (attention / totals).ravel()], 1)
        return -weights * slopes[:, 0], weights * slopes[:, 1]

    features = list(topics[0].parts.features())
    samples = stack([topic.parts.features() for topic in topics], features)
    return fit_trees(features, samples, np.zeros(len(prior)), TREES | {"objective": objective})


def _smoothed_precision(logs: np.ndarray, relevant: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The slope of precision in each document's log score, and how near a cutoff it stands.

    A document is above a cutoff by a logistic function of its distance from the score there. If
    it rises it displaces its neighbours, so it gains its relevance less theirs.
    """
    ordered = -np.sort(-logs, axis=1)
    gain, attention = np.zeros_like(logs), np.zeros_like(logs)
    for cutoff in CUTOFFS:
        above = expit(
            (logs - ordered[:, cutoff - 1 : cutoff + 1].mean(1, keepdims=True)) / SOFTNESS
        )
        near = above * (1 - above) / np.sqrt(cutoff * 10, dtype=np.float32)
        displaced = (near * relevant).sum(1, keepdims=True) / (near.sum(1, keepdims=True) + 1e-9)
        gain += near * (relevant - displaced) / SOFTNESS
        attention += near
    return gain, attention
