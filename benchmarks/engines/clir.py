from collections import Counter
from pathlib import Path

from clir.index.build import build_index
from clir.index.reader import Index
from clir.query import Query
from clir.retrieval import Ranking


def build(documents: Path, folder: Path, threads: int) -> None:
    build_index([documents], folder)


class Searcher:
    def __init__(self, folder: Path) -> None:
        self.index = Index.open(folder)

    def prepare(self, texts: list[str]) -> list[Query]:
        return [Query(Counter(self.index.analyzer.terms(text))) for text in texts]

    def search(self, queries: list[Query], k: int) -> list[Ranking]:
        return self.index.search(queries, k)

    def ids(self, found: list[Ranking]) -> list[str]:
        return self.index.document_ids(found[0].keys)
