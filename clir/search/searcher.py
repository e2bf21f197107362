"""The one object that the library, the command line, the service and recipes all search with."""

import operator
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from clir import limits
from clir.adapter import adapt
from clir.context import QueryContext
from clir.errors import ArtefactError, InputError
from clir.formats.in_memory import Run, topics_of
from clir.plugins import RANKER, Named
from clir.query import Query
from clir.rank.learned import LearnedRanker
from clir.rank.model import RankingModel
from clir.rank.ranker import Hit, Hits, Ranker, apply_ranker
from clir.rerank.reranker import Reranker
from clir.retrieval import Retriever
from clir.runtime.files import StrPath
from clir.runtime.processes import process_map
from clir.runtime.progress import track
from clir.runtime.threads import thread_map
from clir.search.models import Models
from clir.search.rewrite import Rewrite
from clir.search.strategies import make_strategy
from clir.search.strategies.default import Default
from clir.search.strategies.simple import FirstBest
from clir.search.strategies.strategy import Strategy
from clir.translation import RECOVERY_PARTS, RETRIEVAL, Translator

if TYPE_CHECKING:
    import pandas as pd


class Result(NamedTuple):
    hits: list[Hit]
    rewrite: Rewrite
    timings: dict[str, float]  # seconds to translate, rewrite and retrieve

    def to_pandas(self) -> "pd.DataFrame":
        """The hits as `docno`, `score` and `rank`, which counts from 0."""
        return Run({"": dict(self.hits)}).to_pandas().drop(columns="qid")


@dataclass(frozen=True)
class Searcher:
    """text → translator → strategy → retriever → rankers → hits. Safe across threads.

    With no `strategy`, it is `default` given a translator or a reranker, and else plain BM25.
    """

    retriever: Retriever
    translator: Translator | None = None
    reranker: Reranker | None = None
    strategy: Strategy = None  # type: ignore[assignment]
    rankers: Sequence[Ranker] = ()
    nbest: int = 20
    # Takes the place of the strategy's own ranker.
    learned: LearnedRanker | None = None

    def __post_init__(self) -> None:
        translator = self.translator and adapt(Translator, "translate", self.translator)
        stages = {
            "retriever": adapt(Retriever, "search", self.retriever),
            "translator": translator,
            "nbest": operator.index(self.nbest),
            "strategy": make_strategy(self.strategy or _usual_strategy(translator, self.reranker)),
            "rankers": tuple(adapt(Ranker, "rank", ranker) for ranker in self.rankers),
        }
        vars(self).update(stages)
        limits.check_nbest(self.nbest)
        self.strategy.check(translator, self.reranker)
        for ranker in self.all_rankers:
            ranker.check(self.retriever)
        language = self.retriever.analyzer.language
        for part, wanted in (
            ("the translator translates into", translator and translator.target_language),
            ("the reranker was trained on", self.reranker and self.reranker.language),
        ):
            if wanted and wanted != language:
                raise ArtefactError(f"{part} '{wanted}', but the index is in '{language}'")

    @classmethod
    def open(
        cls,
        index: StrPath | Retriever,
        translator: Any = None,
        reranker: StrPath | Reranker | None = None,
        strategy: Any = None,
        feedback: bool = True,
        *,
        rankers: Iterable[Any] = (),
        nbest: int = 20,
        k1: float | None = None,
        b: float | None = None,
        feedback_documents: int | None = None,
        feedback_terms: int | None = None,
        feedback_weight: float | None = None,
        without: Iterable[str] = (),
        weights: str = RETRIEVAL,
        vectors: StrPath | None = None,
        cross_encoder: str | None = None,
        cross_depth: int | None = None,
        cross_multilingual: bool = False,
        neural: LearnedRanker | None = None,
        ranking_model: StrPath | RankingModel | None = None,
        sources: Sequence[str] | None = None,
        plugins: Any = (),
        models: Models | None = None,
    ) -> "Searcher":
        """Assemble a searcher from the names and settings of `clir search`, or from objects.

        `sources` are the texts that an n-best file translates, in its order.
        Searchers that are given the same `models` share what they open, and its plug-ins.
        """
        if not cross_encoder and (cross_depth is not None or cross_multilingual):
            raise InputError("--cross-depth and --cross-multilingual need --cross-encoder MODEL")
        models = models or Models(plugins)
        left_out = set(_listed(without))
        strategy = make_strategy(
            strategy or _usual_strategy(translator, reranker, ranking_model),
            models.plugins,
            left_out,
            feedback,
            feedback_documents=feedback_documents,
            feedback_terms=feedback_terms,
            feedback_weight=feedback_weight,
        )
        stages = [
            models.plugins.make(RANKER, Named.of(each))
            if isinstance(each, str | Mapping | Named)
            else each
            for each in _listed(rankers)
        ]
        retriever = models.retriever(index, k1, b)
        if vectors or cross_encoder:
            neural = models.neural(vectors, cross_encoder, cross_depth, cross_multilingual)
        if translator is not None:
            translator = models.translator(translator, retriever, weights, sources)
        if methods := left_out & RECOVERY_PARTS:
            if translator is None:
                raise InputError(f"only a translator can go without '{min(methods)}'")
            translator = translator.without(methods)
        opened = None if reranker is None else models.reranker(reranker)
        if ranking_model is not None:
            neural = replace(neural or LearnedRanker(), model=models.ranking_model(ranking_model))
        if neural and "ranker" in left_out:
            raise InputError("neural and ranking models serve the ranker, which is left out")
        return cls(retriever, translator, opened, strategy, stages, nbest, neural)

    @cached_property
    def all_rankers(self) -> tuple[Ranker, ...]:
        return (*filter(None, [self.learned or self.strategy.ranker]), *self.rankers)

    @property
    def settings(self) -> dict[str, Any]:
        """The choices that shape the results, defaults included."""
        bm25 = self.retriever.bm25
        settings = {"strategy": self.strategy.name, "feedback": False, **self.strategy.settings}
        settings |= {"nbest": self.nbest, "k1": bm25.k1, "b": bm25.b, **self.retriever.identity}
        for ranker in self.all_rankers:
            settings |= ranker.settings
        return settings | {"rankers": [ranker.name for ranker in self.all_rankers]}

    def context(self, text: str) -> QueryContext:
        """The text with its translations, as strategies and rankers are given it."""
        limits.check_query(text)
        return QueryContext(text, self.retriever, self.translator, self.nbest, self.reranker)

    def rewrite(self, text: str, translation: str | None = None) -> Rewrite:
        """The query for a text. A given `translation` is searched for in place of our own."""
        context = self.context(text)
        query = self._query(self._searched(context, translation))
        return Rewrite(context, query, self.strategy, translation)

    def search(self, text: str, k: int = 10, translation: str | None = None) -> Result:
        _check_hits(k)
        start = time.perf_counter()
        context = self.context(text)
        translated = time.perf_counter()
        searched = self._searched(context, translation)
        query = self._query(searched)
        rewritten = time.perf_counter()
        hits = list(self.stages(searched, query, k)[-1][:k])
        timings = {
            "translate": translated - start,
            "rewrite": rewritten - translated,
            "retrieve": time.perf_counter() - rewritten,
        }
        return Result(hits, Rewrite(context, query, self.strategy, translation), timings)

    def run(self, topics: Any, k: int = 1000) -> Run:
        """For each topic, document ids and scores in rank order. It uses all cores.

        `topics` is a dict of id and text, or a data frame of `qid` and `query`.
        """
        _check_hits(k)
        texts = topics_of(topics)

        def search(topic: str) -> dict[str, float]:
            try:
                context = self.context(texts[topic])
                hits = self.stages(context, self._query(context), k)[-1][:k]
            except ArtefactError:
                raise
            except InputError as error:
                raise InputError(f"topic {topic}: {error}") from error
            return dict(zip(hits.ids, hits.scores.tolist(), strict=True))

        stages: list[Any] = [self.retriever, self.strategy, *self.all_rankers]
        stages += filter(None, [self.translator, self.reranker])
        spread = process_map if all(stage.self_contained for stage in stages) else thread_map
        results = track(spread(search, list(texts)), "Searching topics", len(texts))
        return Run(zip(texts, results, strict=True))

    def _searched(self, context: QueryContext, translation: str | None) -> QueryContext:
        if translation is None:
            return context
        limits.check_query(translation)
        return QueryContext(translation, self.retriever, reranker=self.reranker)

    def _query(self, context: QueryContext) -> Query:
        if context.is_empty:
            return context.queries[0]
        query = self.strategy.query(context)
        if not isinstance(query, Query):
            raise InputError(f"the strategy {self.strategy.name} must return a clir.Query")
        # Operators filter by the translation that the user is shown, whatever else is scored.
        if context.boolean and not query.clauses:
            return replace(query, clauses=context.queries[0].clauses)
        return query

    def stages(self, context: QueryContext, query: Query, k: int) -> list[Hits]:
        """The hits of the engine, and after each ranker."""
        depth = max([k, *(ranker.depth for ranker in self.all_rankers)])
        stages = [Hits(self.retriever, query, *context.search(query, depth))]
        for ranker in self.all_rankers:
            stages.append(apply_ranker(ranker, context, stages[-1]))
        return stages


def _usual_strategy(*models: object) -> Strategy:
    return FirstBest() if all(model is None for model in models) else Default()


def _listed(given: Any) -> list[Any]:
    """One name, object or function stands for a list of one."""
    return list(given) if isinstance(given, list | tuple | set | frozenset) else [given]


def _check_hits(k: int) -> None:
    if k < 1:
        raise InputError(f"the number of hits must be at least 1, not {k}")
