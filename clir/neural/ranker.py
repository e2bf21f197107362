"""Ranks by a strategy's BM25 scores, dense retrieval and a cross-encoder together."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from clir.context import QueryContext
from clir.errors import InputError
from clir.neural.models import CrossEncoder
from clir.neural.vectors import Vectors
from clir.query import Query
from clir.rank.ranker import Hits, Ranker
from clir.retrieval import Document, Retriever
from clir.runtime.files import StrPath
from clir.text.operators import OPERATORS
from clir.text.queries import negated_tokens

CROSS_DEPTH = 20
MOST_DEPTH = 1000
# Hits of BM25 that take part, so that the order does not depend on how many are asked for.
LEXICAL_HITS = 1000
# Chosen on the NFCorpus dev topics. The best BM25 score counts as 1.
DENSE_WEIGHT = 1.5
FEEDBACK_DOCUMENTS = 5
FEEDBACK_WEIGHT = 1.0
CROSS_WEIGHT = 0.04


@dataclass(frozen=True)
class NeuralRanker(Ranker):
    """A `multilingual` cross-encoder reads the query as typed, and any other the translation."""

    vectors: Vectors | None = None
    cross_encoder: CrossEncoder | None = None
    cross_depth: int = CROSS_DEPTH
    multilingual: bool = False

    name = "neural"
    finds_more = True
    depth = LEXICAL_HITS

    def __post_init__(self) -> None:
        if not 1 <= self.cross_depth <= MOST_DEPTH:
            problem = f"must be from 1 to {MOST_DEPTH:,}, not {self.cross_depth}"
            raise InputError(f"the cross-encoder's depth {problem}")

    @classmethod
    def open(
        cls,
        vectors: StrPath | None = None,
        cross_encoder: str | None = None,
        depth: int = CROSS_DEPTH,
        multilingual: bool = False,
    ) -> "NeuralRanker":
        return cls(
            Vectors(vectors) if vectors else None,
            CrossEncoder(cross_encoder) if cross_encoder else None,
            depth,
            multilingual,
        )

    @cached_property
    def settings(self) -> Mapping[str, Any]:  # type: ignore[override]
        settings: dict[str, Any] = {"encoder": self.vectors.model} if self.vectors else {}
        if self.cross_encoder:
            settings["cross_encoder"] = self.cross_encoder.name
            settings |= {"cross_depth": self.cross_depth, "cross_multilingual": self.multilingual}
        return settings

    def check(self, retriever: Retriever) -> None:
        if self.vectors:
            self.vectors.check(retriever)

    def rank(self, context: QueryContext, hits: Hits) -> Hits:
        original, translation = context.text, context.hypotheses[context.best].text
        query, keys, scores = hits.query, hits.keys, hits.scores
        if query.clauses:
            original, translation = _wanted(original), _wanted(translation)
        if len(scores):
            scores = scores / scores[0]
        # Punctuation or stop words alone have a vector too, but ask for nothing.
        asks = len(keys) or (not query.clauses and hits.retriever.analyzer.terms(translation))
        if self.vectors and asks:
            vector = self.vectors.encoder.query(
                original if self.vectors.multilingual else translation
            )
            keys, scores = _fused(self.vectors.matrix, vector, keys, scores, query, LEXICAL_HITS)
        hits = replace(hits, keys=keys, scores=scores.copy())
        if self.cross_encoder and len(hits):
            text = original if self.multilingual else translation
            logits = self.cross_encoder.scores(text, _stored(hits[: self.cross_depth]))
            # No score falls, so the documents that were read stay above the rest.
            hits.scores[: len(logits)] += CROSS_WEIGHT * (logits - logits.min())
        return hits.rescored(hits.scores)


def _fused(
    matrix: np.ndarray,
    vector: np.ndarray,
    hits: np.ndarray,
    hit_scores: np.ndarray,
    query: Query,
    size: int,
) -> tuple[np.ndarray, np.ndarray]:
    """BM25 plus cosine; then again, with the vector moved towards the best documents (Rocchio)."""
    if query.clauses:  # only BM25's hits are known to pass the operators
        order = np.argsort(hits)
        keys, lexical, matrix = hits[order], hit_scores[order], matrix[hits[order]]
    else:
        keys, lexical = np.arange(len(matrix)), np.zeros(len(matrix), np.float32)
        lexical[hits] = hit_scores
    # Row by row, since a threaded matrix product would round by the thread count.
    scores = lexical + DENSE_WEIGHT * np.vecdot(matrix, vector)
    vector = vector + FEEDBACK_WEIGHT * matrix[_best(scores, FEEDBACK_DOCUMENTS)].mean(axis=0)
    scores = lexical + DENSE_WEIGHT * np.vecdot(matrix, vector)
    best = _best(scores, size)
    return keys[best], scores[best]


def _best(scores: np.ndarray, size: int) -> np.ndarray:
    """The places of the highest scores; of equal ones, the later first, as ids are ordered."""
    size = min(size, len(scores))
    places = np.flatnonzero(scores >= np.partition(scores, -size)[-size])
    return places[np.argsort(scores[places], kind="stable")[::-1][:size]]


def _stored(hits: Hits) -> list[Document]:
    documents = hits.documents
    if not any(document.title or document.text for document in documents):
        raise InputError("a cross-encoder needs the documents' text, and this index stores none")
    return documents


def _wanted(text: str) -> str:
    """Without operators and what NOT excludes, which a model would read as asked for."""
    words = text.split()
    marked = zip(words, negated_tokens(words), strict=True)
    return " ".join(word for word, negated in marked if not negated and word not in OPERATORS)
