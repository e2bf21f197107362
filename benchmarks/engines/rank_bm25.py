"""rank_bm25 has no analyzer and no files, so it gets clir's terms and is built on opening."""

from pathlib import Path

import numpy as np
import orjson
from rank_bm25 import BM25Okapi

from benchmarks.engines import K1, B, read
from clir.text.analyzer import Analyzer

_terms = Analyzer().terms


def build(documents: Path, folder: Path, threads: int) -> None:
    terms = {name: _terms(text) for name, text in read(documents)}
    (folder / "terms.json").write_bytes(orjson.dumps(terms))


class Searcher:
    def __init__(self, folder: Path) -> None:
        terms = orjson.loads((folder / "terms.json").read_bytes())
        self.names, self.model = list(terms), BM25Okapi(terms.values(), k1=K1, b=B)

    def prepare(self, texts: list[str]) -> list[list[str]]:
        return list(map(_terms, texts))

    def search(self, queries: list[list[str]], k: int) -> list[np.ndarray]:
        tops = []
        for scores in map(self.model.get_scores, queries):
            top = np.argsort(-scores)[:k]
            tops.append(top[scores[top] > 0])
        return tops

    def ids(self, found: list[np.ndarray]) -> list[str]:
        return [self.names[row] for row in found[0]]
