import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from benchmarks.engines import K1, B

# Pyserini makes an OpenAI client on import. Nothing here uses it.
os.environ.setdefault("OPENAI_API_KEY", "unused")


def build(documents: Path, folder: Path, threads: int) -> None:
    command = [sys.executable, "-m", "pyserini.index.lucene", "--collection", "JsonCollection"]
    command += ["--input", str(documents.parent), "--index", str(folder)]
    subprocess.run([*command, "--threads", str(threads), "--storeContents"], check=True)


class Searcher:
    def __init__(self, folder: Path) -> None:
        from pyserini.search.lucene import LuceneSearcher

        self.searcher = LuceneSearcher(str(folder))
        self.searcher.set_bm25(K1, B)

    def prepare(self, texts: list[str]) -> list[str]:
        return texts

    def search(self, queries: list[str], k: int) -> list[Any]:
        return [self.searcher.search(query, k) for query in queries]

    def ids(self, found: list[Any]) -> list[str]:
        return [hit.docid for hit in found[0]]
