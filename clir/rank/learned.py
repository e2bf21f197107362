"""The learned ranker: a network orders the top hits of the query before and after feedback."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from clir.context import QueryContext
from clir.learn.network import Network
from clir.learn.regressors import Columns
from clir.rank.model import RankingModel, network_name, shipped_model
from clir.rank.ranker import Hits, Ranker
from clir.rank.signals import candidate_signals

# The hits of each query that become candidates.
DEPTH = 60
_MARGIN = 0.01
# Signals that are the same for all candidates explain no difference between them.
_SHARED = "query"


class Candidates(NamedTuple):
    """The documents to order, the name of the network for them, and its input."""

    keys: np.ndarray
    network: str
    signals: Columns


@dataclass(frozen=True)
class LearnedRanker(Ranker):
    """With no `model`, it has the one that clir ships."""

    model: RankingModel | None = field(default=None, kw_only=True)

    name = "learned"
    depth = DEPTH
    self_contained = True

    def rank(self, context: QueryContext, hits: Hits) -> Hits:
        if not hits.retriever.knows_documents:
            return hits
        keys, network, signals = self.candidates(context, hits)
        return above(hits, keys, self.network(network).predict(signals))

    def explain(self, context: QueryContext, hits: Hits) -> Mapping[str, Mapping[str, float]]:
        """What each group of signals adds, against a candidate with the mean of those signals."""
        if not hits.retriever.knows_documents:
            return {}
        return self.contributions(context, self.candidates(context, hits))

    def candidates(self, context: QueryContext, hits: Hits) -> Candidates:
        keys = lexical_candidates(context, hits)
        network = network_name(feedback=hits.query.before_feedback is not None)
        return Candidates(keys, network, candidate_signals(context, hits.query, keys))

    def network(self, name: str) -> Network:
        """A model borrows those that it lacks, such as the ones for a cross-encoder."""
        own = self.model.networks if self.model else {}
        return own[name] if name in own else shipped_model().networks[name]

    def contributions(
        self, context: QueryContext, candidates: Candidates
    ) -> dict[str, dict[str, float]]:
        keys, name, signals = candidates
        network, columns = self.network(name), {}
        scores = network.predict(signals)
        for group in dict.fromkeys(signal.partition(":")[0] for signal in network.signals):
            own = (signal for signal in signals if signal.startswith(f"{group}:"))
            means = {signal: np.full(len(keys), signals[signal].mean()) for signal in own}
            if group != _SHARED and means:
                columns[group] = (scores - network.predict(signals | means)).tolist()
        ids = context.retriever.document_ids(keys)
        return {id: {group: columns[group][n] for group in columns} for n, id in enumerate(ids)}


def lexical_candidates(context: QueryContext, hits: Hits) -> np.ndarray:
    keys, first = hits.keys[:DEPTH], hits.query.before_feedback
    return keys if first is None else np.union1d(keys, context.search(first, DEPTH).keys)


def above(hits: Hits, keys: np.ndarray, scores: np.ndarray) -> Hits:
    """The documents in the order of their scores, which are raised above those of later hits."""
    floor = float(hits.scores[-1]) if len(hits) else 0.0
    return replace(hits, keys=keys).rescored(
        scores - scores.min() + floor * (1 + _MARGIN) + _MARGIN
    )
