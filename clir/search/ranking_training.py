"""Training a ranking model: the searches of judged topics, as each of its networks meets them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from threadpoolctl import threadpool_limits

from clir.context import QueryContext
from clir.errors import InputError
from clir.learn.folds import FOLDS, fold
from clir.learn.network import Network
from clir.neural.ranker import NeuralRanker
from clir.rank.learned import Candidates, LearnedRanker
from clir.rank.model import RankingModel, network_name
from clir.rank.ranker import Hits
from clir.rank.training import (
    NOTHING_TO_LEARN,
    Example,
    JudgedTopic,
    fit,
    fit_folds,
    held_out_scores,
)
from clir.retrieval import Retriever
from clir.runtime.progress import log, stage, track
from clir.runtime.threads import thread_map
from clir.search.strategies.default import FEEDBACK, Default

# The cross-encoder is slow and its networks have few signals, so it reads one topic in so many.
CROSS_STRIDE = 4
_WITH_FEEDBACK, _WITHOUT = Default(), Default(without={FEEDBACK})


class Trained(NamedTuple):
    model: RankingModel
    folds: list[RankingModel]
    # nDCG@10 under cross-validation, by network and by set of topics.
    scores: dict[str, dict[str, float]]


def train_ranking_model(
    topics: list[JudgedTopic],
    neural: Callable[[Retriever], NeuralRanker],
    start: RankingModel | None,
    *,
    validate: bool = False,
    ablate: bool = False,
) -> Trained:
    """`neural` gives a collection's models. The result has the networks that had examples."""
    starts: Mapping[str, Network] = start.networks if start else {}
    inherited = start.seen if start else frozenset()
    if validate and (known := len(inherited & _digests(topics))):
        problem = "the shipped model was trained on %d of these topics, so their scores under"
        log.warning(f'{problem} cross-validation are too good; set start = "nothing"', known)
    networks: dict[str, Network] = {}
    folds: list[dict[str, Network]] = [{} for _ in range(FOLDS if validate else 0)]
    scores = {}

    def train(found: Mapping[str, list[Example]]) -> None:
        for name, examples in found.items():
            # Threads of BLAS would round by their number.
            with stage(f"Fitting the network {name}"), threadpool_limits(1):
                if not (network := fit(examples, starts.get(name))):
                    continue
                networks[name] = network
                if validate:
                    held_out = fit_folds(examples, starts.get(name))
                    scores[name] = held_out_scores(examples, held_out)
                    for own, fitted in zip(folds, held_out, strict=True):
                        own.update({name: fitted} if fitted else {})

    def first_stage(topic: JudgedTopic) -> Iterator[Candidates]:
        context = topic.context
        dense = replace(neural(context.retriever), cross_encoder=None)
        for hits in (_hits(context, strategy) for strategy in (_WITH_FEEDBACK, _WITHOUT)):
            if len(hits):
                yield LearnedRanker().candidates(context, hits)
            if dense.vectors and dense.has_candidates(context, hits):
                yield dense.candidates(context, hits)

    def second_stage(topic: JudgedTopic) -> Iterator[Candidates]:
        context, so_far = topic.context, folds[fold(topic.need)] if folds else networks
        whole = replace(neural(context.retriever), model=RankingModel(so_far))
        hits = _hits(context, _WITH_FEEDBACK)
        for ranker in dict.fromkeys([whole, replace(whole, vectors=None)]):
            if ranker.cross_encoder and ranker.has_candidates(context, hits):
                ranked = replace(ranker, cross_encoder=None).rank(context, hits)
                yield ranker.cross_candidates(context, ranked)

    found = _examples(topics, first_stage, "Signals")
    usual = found.get(network_name(feedback=True), [])
    finding = {example.set for example in usual if example.candidates.gains.any()}
    if idle := {topic.set for topic in topics if topic.digest is not None} - finding:
        raise InputError(f"topics '{min(idle)}': {NOTHING_TO_LEARN}")
    if not finding:
        raise InputError(NOTHING_TO_LEARN)
    train(found)
    if neural(topics[0].context.retriever).cross_encoder:
        train(_examples(topics[::CROSS_STRIDE], second_stage, "Cross-encoding"))
    if ablate:
        with threadpool_limits(1):
            scores |= _ablation(usual)
    without_fold = [
        RankingModel(own, inherited | _digests(t for t in topics if fold(t.need) != number))
        for number, own in enumerate(folds)
    ]
    return Trained(RankingModel(networks, inherited | _digests(topics)), without_fold, scores)


def _digests(topics: Iterable[JudgedTopic]) -> frozenset[int]:
    return frozenset(topic.digest for topic in topics if topic.digest is not None)


def _hits(context: QueryContext, strategy: Default) -> Hits:
    query = context.queries[0] if context.is_empty else strategy.query(context)
    return Hits(context.retriever, query, *context.search(query, LearnedRanker.depth))


def _examples(
    topics: list[JudgedTopic], candidates: Callable[[JudgedTopic], Iterable[Candidates]], step: str
) -> dict[str, list[Example]]:
    def of_topic(topic: JudgedTopic) -> list[tuple[str, Example]]:
        return [(each.network, Example.of(topic, each)) for each in candidates(topic)]

    examples = defaultdict(list)
    for own in track(thread_map(of_topic, topics), step, len(topics)):
        for name, example in own:
            examples[name].append(example)
    return dict(sorted(examples.items()))


def _ablation(examples: list[Example]) -> dict[str, Any]:
    groups = dict.fromkeys(signal.partition(":")[0] for signal in examples[0].signals)
    return {
        f"without {group}": held_out_scores(examples, fit_folds(examples, None, group))
        for group in track(groups, "Groups of signals")
    }
