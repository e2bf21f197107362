from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd
from pyterrier_pisa import PisaIndex

from benchmarks.engines import K1, B, read

# Faster on these queries than maxscore, wand and the default, block_max_wand.
_ALGORITHM = "block_max_maxscore"


def build(documents: Path, folder: Path, threads: int) -> None:
    index = PisaIndex(str(folder), text_field="text", stops="lucene", threads=threads)
    index.index({"docno": name, "text": text} for name, text in read(documents))
    index.bm25(K1, B)  # compresses the postings and computes their bounds


class Searcher:
    def __init__(self, folder: Path) -> None:
        index = PisaIndex(str(folder), stops="lucene", threads=1)
        self.retriever = cache(lambda k: index.bm25(K1, B, k, query_algorithm=_ALGORITHM))

    def prepare(self, texts: list[str]) -> pd.DataFrame:
        return pd.DataFrame({"qid": map(str, range(len(texts))), "query": texts})

    def search(self, queries: pd.DataFrame, k: int) -> Any:
        return self.retriever(k)(queries)

    def ids(self, found: pd.DataFrame) -> list[str]:
        return found["docno"].tolist()
