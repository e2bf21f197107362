"""Search engines behind one small interface, each run in a process of its own.

A module here has `build(documents, folder, threads)` and a class `Searcher(folder)`. Those of
peers import nothing from clir, so they can run in another environment.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, Protocol

import orjson

K1, B = 0.9, 0.4


class Searcher(Protocol):
    def prepare(self, texts: list[str]) -> Any:
        """The queries in the engine's own form. Not timed."""

    def search(self, queries: Any, k: int) -> Any:
        """The top k of each query on one thread, in the engine's own form."""

    def ids(self, found: Any) -> list[str]:
        """The document ids of a single query's result. Not timed."""


def read(documents: Path) -> Iterator[tuple[str, str]]:
    with documents.open("rb") as file:
        for row in map(orjson.loads, file):
            yield row["id"], row["contents"]
