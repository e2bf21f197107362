from pathlib import Path
from typing import Any

import bm25s
import Stemmer

from benchmarks.engines import K1, B, read

_ANALYSIS = {"stopwords": "en", "stemmer": Stemmer.Stemmer("english"), "show_progress": False}


def build(documents: Path, folder: Path, threads: int) -> None:
    ids, texts = zip(*read(documents), strict=True)
    model = bm25s.BM25(k1=K1, b=B, backend="numba")
    model.index(bm25s.tokenize(list(texts), **_ANALYSIS), show_progress=False)
    model.save(folder)
    (folder / "ids.txt").write_text("\n".join(ids))


class Searcher:
    def __init__(self, folder: Path) -> None:
        self.model = bm25s.BM25.load(folder)
        self.names = (folder / "ids.txt").read_text().split()

    def prepare(self, texts: list[str]) -> list[list[str]]:
        return bm25s.tokenize(texts, return_ids=False, **_ANALYSIS)

    def search(self, queries: list[list[str]], k: int) -> Any:
        return self.model.retrieve(queries, k=k, n_threads=1, show_progress=False)

    def ids(self, found: Any) -> list[str]:
        return [self.names[row] for row in found.documents[0][found.scores[0] > 0]]
