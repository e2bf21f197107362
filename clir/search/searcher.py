"""The one object that the library, the command line and the service all search with."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import TYPE_CHECKING, Any, NamedTuple

from clir import limits
from clir.errors import ArtefactError, InputError
from clir.index.open import open_retriever
from clir.index.reader import Index
from clir.rerank.evidence import Evidence
from clir.rerank.reranker import Reranker
from clir.retrieval import Retriever
from clir.runtime.files import StrPath
from clir.runtime.processes import process_map
from clir.runtime.progress import track
from clir.runtime.threads import thread_map
from clir.search.rewrite import Rewrite
from clir.search.strategies import STRATEGIES
from clir.search.strategies.default import PARTS
from clir.translation import Translator

if TYPE_CHECKING:
    from clir.neural.ranker import NeuralRanker


class Hit(NamedTuple):
    id: str
    score: float


class Result(NamedTuple):
    hits: list[Hit]
    rewrite: Rewrite
    timings: dict[str, float]  # seconds to translate, rewrite and retrieve


@dataclass(frozen=True)
class Searcher:
    """Translates a text, makes a query of it by a strategy, and retrieves. Safe across threads.

    With no `strategy`, it is `default` given a translator or a reranker, and else plain BM25.
    `without` names parts of the default strategy to leave out, for ablations.
    `neural` ranks by dense retrieval or a cross-encoder too.
    """

    retriever: Retriever
    translator: Translator | None = None
    reranker: Reranker | None = None
    strategy: str | None = None
    feedback: bool = True
    nbest: int = 20
    without: frozenset[str] = frozenset()
    neural: "NeuralRanker | None" = None

    def __post_init__(self) -> None:
        limits.check_nbest(self.nbest)
        if self.strategy is not None and self.strategy not in STRATEGIES:
            choices = ", ".join(STRATEGIES)
            raise InputError(f"unknown strategy {self.strategy!r}; choose from {choices}")
        if unknown := self.without - PARTS:
            choices = ", ".join(sorted(PARTS))
            raise InputError(f"no part is called {min(unknown)!r}; choose from {choices}")
        if self.strategy == "rerank":
            if self.reranker is None:
                raise InputError("the strategy 'rerank' needs a reranker")
            if self.translator and "hypothesis" not in self.reranker.models:
                raise ArtefactError("the reranker was trained on no translations to choose among")
        if self.neural:
            self.neural.check(self.retriever)
        language = self.retriever.analyzer.language
        for part, wanted in (
            ("the translator translates into", self.translator and self.translator.target_language),
            ("the reranker was trained on", self.reranker and self.reranker.language),
        ):
            if wanted and wanted != language:
                raise ArtefactError(f"{part} '{wanted}', but the index is in '{language}'")

    @classmethod
    def open(
        cls,
        index: StrPath | Retriever,
        translator: StrPath | None = None,
        reranker: StrPath | Reranker | None = None,
        strategy: str | None = None,
        feedback: bool = True,
        *,
        nbest: int = 20,
        sources: Sequence[str] | None = None,
        neural: "NeuralRanker | None" = None,
    ) -> "Searcher":
        """Open artefacts by path. An open index or reranker can be shared between searchers.

        `index` may also be a Lucene index or an OpenSearch address.
        `sources` are the texts that an n-best file translates, in its order.
        """
        retriever = open_retriever(index) if isinstance(index, str | PathLike) else index
        if isinstance(reranker, str | PathLike):
            reranker = Reranker.open(reranker)
        opened = None
        if translator is not None:
            from clir.translate.open import RETRIEVAL, open_translator

            words = getattr(retriever, "words", None)
            opened = open_translator(
                translator, weights=RETRIEVAL, sources=sources, collection=words
            )
        return cls(retriever, opened, reranker, strategy, feedback, nbest, neural=neural)

    @property
    def settings(self) -> dict[str, Any]:
        """The choices that shape the results, defaults included."""
        strategy = self._strategy
        feedback = self.feedback and strategy == "default"
        neural = self.neural.settings if self.neural else {}
        return {"strategy": strategy, "feedback": feedback, "nbest": self.nbest} | neural

    @property
    def _strategy(self) -> str:
        return self.strategy or ("default" if self.translator or self.reranker else "first-best")

    def rewrite(self, text: str, translation: str | None = None) -> Rewrite:
        """The query for a text. A given `translation` is searched for in place of our own."""
        return self._rewrite(self._translate(text), translation)

    def search(self, text: str, k: int = 10, translation: str | None = None) -> Result:
        _check_hits(k)
        start = time.perf_counter()
        evidence = self._translate(text)
        translated = time.perf_counter()
        rewrite = self._rewrite(evidence, translation)
        rewritten = time.perf_counter()
        hits = list(map(Hit._make, self._retrieve(rewrite, translation or text, k).items()))
        timings = {
            "translate": translated - start,
            "rewrite": rewritten - translated,
            "retrieve": time.perf_counter() - rewritten,
        }
        return Result(hits, rewrite, timings)

    def run(self, topics: Mapping[str, str], k: int = 1000) -> dict[str, dict[str, float]]:
        """For each topic, document ids and scores in rank order. It uses all cores."""
        _check_hits(k)

        def search(topic: str) -> dict[str, float]:
            try:
                return self._retrieve(self.rewrite(topics[topic]), topics[topic], k)
            except ArtefactError:
                raise
            except InputError as error:
                raise InputError(f"topic {topic}: {error}") from error

        spread = process_map if self._forks_safely else thread_map
        results = track(spread(search, list(topics)), "Searching topics", len(topics))
        return dict(zip(topics, results, strict=True))

    @property
    def _forks_safely(self) -> bool:
        """Only our own engine and decoder are known to hold no connection, JVM or native thread."""
        ours = self.translator is None or getattr(self.translator, "forks_safely", False)
        return ours and isinstance(self.retriever, Index) and not self.neural

    def _translate(self, text: str) -> Evidence:
        limits.check_query(text)
        return Evidence(text, self.retriever, self.translator, self.nbest)

    def _rewrite(self, evidence: Evidence, translation: str | None) -> Rewrite:
        if translation is not None:
            limits.check_query(translation)
        without = self.without if self.feedback else self.without | {"feedback"}
        return Rewrite(evidence, self.reranker, self._strategy, without, translation)

    def _retrieve(self, rewrite: Rewrite, text: str, k: int) -> dict[str, float]:
        if self.neural:
            return self.neural.rank(self.retriever, rewrite.query, text, rewrite.reranked, k)
        keys, scores = rewrite.ranking(k)
        return dict(zip(self.retriever.document_ids(keys), scores.tolist(), strict=True))


def _check_hits(k: int) -> None:
    if k < 1:
        raise InputError(f"the number of hits must be at least 1, not {k}")
