"""Opens indexes and models by name, once each, so that several searchers can share them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from os import PathLike
from typing import TYPE_CHECKING, Any

from clir.adapter import adapt
from clir.bm25 import BM25
from clir.errors import InputError
from clir.index.open import open_retriever
from clir.plugins import Plugins
from clir.rank.model import RankingModel
from clir.rerank.reranker import Reranker
from clir.retrieval import Retriever
from clir.translation import RETRIEVAL, Translator

if TYPE_CHECKING:
    from clir.neural.ranker import NeuralRanker


class Models:
    """Each method also takes an object that is open already."""

    def __init__(self, plugins: Any = ()) -> None:
        self.plugins = Plugins(plugins)
        self._opened = cache(lambda opener, *arguments: opener(*arguments))
        self._translators: dict[tuple[Any, ...], Translator] = {}

    def retriever(self, index: Any, k1: float | None = None, b: float | None = None) -> Retriever:
        given = {name: value for name, value in (("k1", k1), ("b", b)) if value is not None}
        if _is_name(index):
            bm25 = BM25(**given)
            return self._opened(open_retriever, index, bm25.k1, bm25.b)
        retriever: Retriever = adapt(Retriever, "search", index)
        bm25 = replace(retriever.bm25, **given)
        return retriever if bm25 == retriever.bm25 else retriever.with_bm25(bm25)

    def translator(
        self, given: Any, retriever: Retriever, weights: str, sources: Sequence[str] | None
    ) -> Translator:
        from clir.translate.names import Options, TranslatorName, parse_translator

        if not (_is_name(given) or isinstance(given, TranslatorName)):
            if weights != RETRIEVAL:
                raise InputError(
                    "weights are chosen on opening; give the translator's name instead"
                )
            return adapt(Translator, "translate", given)
        name = parse_translator(given)
        texts = tuple(sources) if sources is not None and name.needs_sources else None
        key = name, weights, texts, retriever.version or id(retriever)
        if key not in self._translators:
            options = Options(weights, texts, retriever.words, plugins=self.plugins)
            self._translators[key] = name.open(options)
        return self._translators[key]

    def reranker(self, given: Any) -> Reranker:
        return self._opened(Reranker.open, given, self.plugins) if _is_name(given) else given

    def ranking_model(self, given: Any, fold: int | None = None) -> RankingModel:
        return self._opened(RankingModel.open, given, fold) if _is_name(given) else given

    def neural(
        self, vectors: Any, cross_encoder: str | None, depth: int | None, multilingual: bool
    ) -> "NeuralRanker":
        from clir.neural.models import CrossEncoder
        from clir.neural.ranker import CROSS_DEPTH, NeuralRanker
        from clir.neural.vectors import Vectors

        return NeuralRanker(
            self._opened(Vectors, vectors) if vectors else None,
            self._opened(CrossEncoder, cross_encoder) if cross_encoder else None,
            CROSS_DEPTH if depth is None else depth,
            multilingual,
        )


def _is_name(given: Any) -> bool:
    return isinstance(given, str | PathLike)
