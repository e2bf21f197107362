"""Fitting the networks of a ranking model, and cross-validating them by topic."""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np

from clir.context import QueryContext
from clir.learn.folds import FOLDS, fold
from clir.learn.lambdarank import CandidateList, fit_network, refit_network
from clir.learn.network import Network
from clir.learn.regressors import select
from clir.rank.learned import Candidates
from clir.runtime.progress import track
from clir.runtime.threads import thread_map

NOTHING_TO_LEARN = (
    "no topic finds a relevant document, so there is nothing to learn; "
    "do the qrels name the documents of this index?"
)
_DISCOUNTS = 1 / np.log2(np.arange(2, 12))
# At 1 the loss is nDCG's. A little less lets topics with many relevant documents count for more.
_NORMALISATION = 0.75
# So that one grade of a fine scale does not outweigh all others.
_HIGHEST_GAIN = 10


class JudgedTopic(NamedTuple):
    """One topic in one language. `need` is the same for all its translations and variants."""

    need: str
    language: str
    context: QueryContext
    grades: Mapping[str, int]
    set: str
    weight: float = 1.0
    # The topic in the collection's language, if it is translated and that is known.
    original: str | None = None
    digest: int | None = None  # None if it is a made topic


class Example(NamedTuple):
    """A topic's candidates for one network."""

    need: str
    set: str
    signals: tuple[str, ...]
    candidates: CandidateList
    ideal: float  # DCG@10 of the best ranking of all judged documents

    @classmethod
    def of(cls, topic: JudgedTopic, found: Candidates) -> "Example":
        scale = max(1, max(topic.grades.values()) / _HIGHEST_GAIN)
        ids = topic.context.retriever.document_ids(found.keys)
        gains = np.array([max(topic.grades.get(id, 0), 0) for id in ids], np.float32) / scale
        ideal = max(_dcg(np.sort(list(topic.grades.values()))[::-1].clip(0)) / scale, 1e-9)
        samples = select(found.signals, list(found.signals)).T.astype(np.float32)
        candidates = CandidateList(samples, gains, topic.weight / ideal**_NORMALISATION)
        return cls(topic.need, topic.set, tuple(found.signals), candidates, ideal)

    def ndcg(self, network: Network) -> float:
        samples, gains, _ = self.candidates
        scores = network.predict(dict(zip(self.signals, samples.T, strict=True)))
        return _dcg(gains[np.argsort(-scores, kind="stable")]) / self.ideal


def fit(examples: Sequence[Example], start: Network | None, without: str = "") -> Network | None:
    """From `start`, or else from nothing and perhaps `without` a group of signals."""
    useful = [example for example in examples if np.ptp(example.candidates.gains) > 0]
    if not useful:
        return start
    signals = useful[0].signals
    kept = start.signals if start else [s for s in signals if s.partition(":")[0] != without]
    columns = list(map(signals.index, kept))
    lists = [each.candidates for each in useful]
    if len(columns) < len(signals) or start:
        lists = [each._replace(samples=each.samples[:, columns]) for each in lists]
    return refit_network(start, lists) if start else fit_network(kept, lists)


def fit_folds(
    examples: Sequence[Example], start: Network | None, without: str = ""
) -> list[Network | None]:
    """For each fold, a network that never saw its needs."""

    def held_out(number: int) -> Network | None:
        return fit([each for each in examples if fold(each.need) != number], start, without)

    return list(track(thread_map(held_out, range(FOLDS)), "Folds", FOLDS))


def held_out_scores(
    examples: Sequence[Example], networks: Sequence[Network | None]
) -> dict[str, float]:
    """For each set, the mean nDCG@10 of the topics that have candidates."""
    scores: dict[str, list[float]] = {}
    for example in examples:
        if network := networks[fold(example.need)]:
            scores.setdefault(example.set, []).append(example.ndcg(network))
    return {name: round(fmean(values), 4) for name, values in scores.items()}


def _dcg(gains: np.ndarray) -> float:
    return float(gains[: len(_DISCOUNTS)] @ _DISCOUNTS[: len(gains)])
