"""PyTerrier transformers. They need no Java."""

from os import PathLike
from typing import TYPE_CHECKING

import pandas as pd

from clir.errors import import_extra
from clir.formats.in_memory import topics_of
from clir.runtime.files import StrPath
from clir.search.searcher import Searcher
from clir.translate.open import open_translator
from clir.translation import RETRIEVAL, Translator

if TYPE_CHECKING:
    import pyterrier as pt
else:
    pt = import_extra("pyterrier", "pyterrier")


class Translate(pt.Transformer):
    """Replaces `query` by its translation, and keeps the original as `query_0`.

    Given a searcher, the translation is the one that its reranker chooses.
    """

    def __init__(self, translator: StrPath | Translator | Searcher) -> None:
        if isinstance(translator, str | PathLike):
            translator = open_translator(translator, weights=RETRIEVAL)
        self.translator = translator

    def transform(self, inp: pd.DataFrame) -> pd.DataFrame:
        pt.validate.columns(inp, includes=["qid", "query"])
        translations = {text: self._translate(text) for text in set(topics_of(inp).values())}
        return pt.model.push_queries(inp).assign(query=[translations[q] for q in inp["query"]])

    def _translate(self, text: str) -> str:
        if isinstance(self.translator, Searcher):
            return self.translator.rewrite(text).reranked
        return self.translator.translate(text, 1).hypotheses[0].text

    def __repr__(self) -> str:
        return "clir.Translate"


class Retrieve(pt.Transformer):
    """Gives each query's top `num_results`; with `text`, also their `title` and `text`."""

    def __init__(self, searcher: Searcher, num_results: int = 1000, text: bool = False) -> None:
        self.searcher, self.num_results, self.text = searcher, num_results, text

    def transform(self, inp: pd.DataFrame) -> pd.DataFrame:
        pt.validate.query_frame(inp, extra_columns=["query"])
        hits = self.searcher.run(inp, self.num_results).to_pandas()
        if self.text:
            found = [self.searcher.retriever.document(id) for id in hits["docno"]]
            hits["title"] = [document.title if document else "" for document in found]
            hits["text"] = [document.text if document else "" for document in found]
        queries = inp.drop(columns=hits.columns.drop("qid"), errors="ignore")
        return queries.astype({"qid": str}).drop_duplicates("qid").merge(hits, on="qid")

    def __repr__(self) -> str:
        return f"clir.Retrieve({self.searcher.strategy.name})"
