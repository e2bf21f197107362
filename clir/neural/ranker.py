"""The learned ranker with further signals: dense vectors, a cross-encoder, or both."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from clir.context import QueryContext
from clir.errors import InputError
from clir.neural.dense import best_places, dense_signals, standard_cosines
from clir.neural.models import CrossEncoder
from clir.neural.vectors import Vectors
from clir.rank.learned import Candidates, LearnedRanker, above, lexical_candidates
from clir.rank.model import DENSE, network_name
from clir.rank.ranker import Hits, followed_by
from clir.rank.signals import candidate_signals
from clir.retrieval import Retriever
from clir.runtime.files import StrPath
from clir.text.operators import OPERATORS
from clir.text.queries import negated_tokens

CROSS_DEPTH = 20
MOST_DEPTH = 1000
DENSE_CANDIDATES = 50
# The query's vector is the mean of those of so many hypotheses.
ENCODED_HYPOTHESES = 4
_RRF_K = 60
# What the cross-encoder's network is told, beside the logit and the score so far.
_WITH_CROSS = ("coverage:weakest", "title:both", "query:size", "query:covered", "query:second")


@dataclass(frozen=True)
class NeuralRanker(LearnedRanker):
    """A `multilingual` cross-encoder reads the query as typed, and any other the translation."""

    vectors: Vectors | None = None
    cross_encoder: CrossEncoder | None = None
    cross_depth: int = CROSS_DEPTH
    multilingual: bool = False

    name = "neural"
    depth = MOST_DEPTH
    finds_more = True
    self_contained = False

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
            if self.model and not any(DENSE in name for name in self.model.networks):
                problem = "was trained without vectors, so it has no say beside them"
                raise InputError(f"the ranking model {problem}; give its recipe an encoder")
        if self.cross_encoder and retriever.words is None and retriever.identity:
            raise InputError(
                "a cross-encoder needs the documents' text, and this index stores none"
            )

    def rank(self, context: QueryContext, hits: Hits) -> Hits:
        if not self.has_candidates(context, hits):
            return hits
        candidates = self.candidates(context, hits)
        ranked = self._ranked(context, hits, candidates)
        if self.cross_encoder:
            keys, network, signals = self.cross_candidates(context, ranked)
            ranked = followed_by(
                above(ranked, keys, self.network(network).predict(signals)), ranked
            )
        return ranked

    def explain(self, context: QueryContext, hits: Hits) -> Mapping[str, Mapping[str, float]]:
        if not self.has_candidates(context, hits):
            return {}
        candidates = self.candidates(context, hits)
        reasons = self.contributions(context, candidates)
        if self.cross_encoder:
            read = self.cross_candidates(context, self._ranked(context, hits, candidates))
            for id, groups in self.contributions(context, read).items():
                reasons.setdefault(id, {})["cross"] = groups["cross"]
        return reasons

    def has_candidates(self, context: QueryContext, hits: Hits) -> bool:
        """Punctuation or stop words alone have a vector too, but ask for nothing."""
        return len(hits) > 0 or (self._searches(hits) and not context.is_empty)

    def candidates(self, context: QueryContext, hits: Hits) -> Candidates:
        if not self.vectors:
            return super().candidates(context, hits)
        keys, cosines = lexical_candidates(context, hits), context.once(self._cosines)
        if self._searches(hits):
            keys = np.union1d(keys, best_places(cosines, DENSE_CANDIDATES))
        signals = candidate_signals(context, hits.query, keys)
        signals |= dense_signals(
            self.vectors.matrix[keys] - self.vectors.mean, cosines[keys], signals
        )
        feedback = hits.query.before_feedback is not None
        return Candidates(keys, network_name(feedback=feedback, dense=True), signals)

    def cross_candidates(self, context: QueryContext, ranked: Hits) -> Candidates:
        """The top of the ranking so far, as the cross-encoder reads it."""
        assert self.cross_encoder
        top = ranked[: self.cross_depth]
        text = context.text if self.multilingual else context.hypotheses[0].text
        logits = self.cross_encoder.scores(_wanted(context, text), top.documents)
        signals = candidate_signals(context, ranked.query, top.keys)
        signals = {name: signals[name] for name in _WITH_CROSS} | {
            "before:score": top.scores - top.scores[0],
            "cross:logit": logits,
            "cross:logit-best": logits - logits.max(),
            "query:logit": np.full(len(logits), logits.max()),
        }
        return Candidates(top.keys, network_name(dense=bool(self.vectors), cross=True), signals)

    def _ranked(self, context: QueryContext, hits: Hits, candidates: Candidates) -> Hits:
        """Below the candidates, the other hits of both kinds go by reciprocal rank fusion."""
        rest = hits
        if self._searches(hits):
            nearest = best_places(context.once(self._cosines), MOST_DEPTH)
            keys, places = np.unique(np.concatenate((hits.keys, nearest)), return_inverse=True)
            ranks = np.concatenate((np.arange(len(hits)), np.arange(len(nearest))))
            rest = replace(hits, keys=keys).rescored(np.bincount(places, 1 / (_RRF_K + ranks)))
        scores = self.network(candidates.network).predict(candidates.signals)
        return followed_by(above(rest[:1], candidates.keys, scores), rest)

    def _searches(self, hits: Hits) -> bool:
        """Whether the vectors find documents too. Only BM25's are known to pass the operators."""
        return self.vectors is not None and not hits.query.clauses

    def _cosines(self, context: QueryContext) -> np.ndarray:
        assert self.vectors
        texts = [hypothesis.text for hypothesis in context.hypotheses[:ENCODED_HYPOTHESES]]
        texts = [context.text] if self.vectors.multilingual else texts
        vectors = self.vectors.encoder.queries([_wanted(context, text) for text in texts])
        beliefs = np.sqrt(
            context.posterior[: len(texts)] / context.posterior.max(), dtype=np.float32
        )
        return standard_cosines(self.vectors.matrix, (beliefs[:, None] * vectors).sum(axis=0))


def _wanted(context: QueryContext, text: str) -> str:
    """Without operators and what NOT excludes, which a model would read as asked for."""
    if not context.boolean:
        return text
    words = text.split()
    marked = zip(words, negated_tokens(words), strict=True)
    return " ".join(word for word, negated in marked if not negated and word not in OPERATORS)
