"""Ranks by a strategy's BM25 scores, dense retrieval and a cross-encoder together."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from clir.errors import InputError
from clir.formats.runs import ranked
from clir.neural.models import CrossEncoder
from clir.neural.vectors import Vectors
from clir.query import Query
from clir.retrieval import Document, Retriever
from clir.runtime.files import StrPath
from clir.text.operators import OPERATORS
from clir.text.queries import negated_tokens

DEPTH = 20
MOST_DEPTH = 1000
# Hits of BM25 that take part, so that the order does not depend on how many are asked for.
LEXICAL_HITS = 1000
# Chosen on the NFCorpus dev topics. The best BM25 score counts as 1.
DENSE_WEIGHT = 1.5
FEEDBACK_DOCUMENTS = 5
FEEDBACK_WEIGHT = 1.0
CROSS_WEIGHT = 0.04


@dataclass(frozen=True)
class NeuralRanker:
    """A `multilingual` cross-encoder reads the query as typed, and any other the translation."""

    vectors: Vectors | None = None
    cross_encoder: CrossEncoder | None = None
    depth: int = DEPTH
    multilingual: bool = False

    def __post_init__(self) -> None:
        if not 1 <= self.depth <= MOST_DEPTH:
            problem = f"must be from 1 to {MOST_DEPTH:,}, not {self.depth}"
            raise InputError(f"the cross-encoder's depth {problem}")

    @classmethod
    def open(
        cls,
        vectors: StrPath | None = None,
        cross_encoder: str | None = None,
        depth: int = DEPTH,
        multilingual: bool = False,
    ) -> "NeuralRanker":
        return cls(
            Vectors(vectors) if vectors else None,
            CrossEncoder(cross_encoder) if cross_encoder else None,
            depth,
            multilingual,
        )

    @property
    def settings(self) -> dict[str, Any]:
        settings: dict[str, Any] = {"encoder": self.vectors.model} if self.vectors else {}
        if self.cross_encoder:
            settings["cross_encoder"] = self.cross_encoder.name
            settings |= {"cross_depth": self.depth, "cross_multilingual": self.multilingual}
        return settings

    def check(self, retriever: Retriever) -> None:
        if self.vectors:
            self.vectors.check(retriever)

    def rank(
        self, retriever: Retriever, query: Query, original: str, translation: str, k: int
    ) -> dict[str, float]:
        """Document ids and scores, in rank order."""
        if query.clauses:
            original, translation = _wanted(original), _wanted(translation)
        keys, scores = retriever.search([query], max(k, LEXICAL_HITS))[0]
        if len(scores):
            scores = scores / scores[0]
        size = max(k, self.depth)
        # Punctuation or stop words alone have a vector too, but ask for nothing.
        asks = len(keys) or (not query.clauses and retriever.analyzer.terms(translation))
        if self.vectors and asks:
            vector = self.vectors.encoder.query(
                original if self.vectors.multilingual else translation
            )
            keys, scores = _fused(self.vectors.matrix, vector, keys, scores, query, size)
        ids, scores = retriever.document_ids(keys[:size]), scores[:size].copy()
        if self.cross_encoder and ids:
            documents = _stored(retriever, ids[: self.depth])
            text = original if self.multilingual else translation
            logits = self.cross_encoder.scores(text, documents)
            # No score falls, so the documents that were read stay above the rest.
            scores[: len(logits)] += CROSS_WEIGHT * (logits - logits.min())
        return dict(ranked(dict(zip(ids, scores.tolist(), strict=True)))[:k])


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


def _stored(retriever: Retriever, ids: list[str]) -> list[Document]:
    documents = [retriever.document(id) or Document(id, "", "") for id in ids]
    if not any(document.title or document.text for document in documents):
        raise InputError("a cross-encoder needs the documents' text, and this index stores none")
    return documents


def _wanted(text: str) -> str:
    """Without operators and what NOT excludes, which a model would read as asked for."""
    words = text.split()
    marked = zip(words, negated_tokens(words), strict=True)
    return " ".join(word for word, negated in marked if not negated and word not in OPERATORS)
