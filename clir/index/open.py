"""Opens whatever names a collection: our own index, a Lucene index or an OpenSearch address."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Protocol

import numpy as np

from clir.names import is_url
from clir.retrieval import Retriever
from clir.runtime.files import MANIFEST, StrPath

# Lucene does not record its analyzer, so its owner may name it in this file of the index's folder.
ANALYZER_FILE = "clir-analyzer.txt"

# Gives a collection's words, folded but not stemmed, sorted, and how often each occurs.
Words = Callable[[], tuple[list[str], np.ndarray]]


class Engine(Retriever, Protocol):
    @property
    def words(self) -> Words | None:
        """None if the index stores no text."""


def open_retriever(spec: StrPath, k1: float = 0.9, b: float = 0.4) -> Engine:
    if is_url(spec):
        from clir.index.opensearch.reader import OpenSearchIndex

        return OpenSearchIndex(str(spec), k1, b)
    if lucene_commits(spec):
        from clir.index.lucene.reader import LuceneIndex

        return LuceneIndex(spec, k1, b)
    from clir.index.reader import Index

    return Index.open(spec, k1, b)


def lucene_commits(spec: StrPath) -> list[Path]:
    """Small files that change with every change to a Lucene index; none for any other folder."""
    with suppress(OSError):
        if not Path(spec, MANIFEST).exists():
            return sorted(Path(spec).glob("segments_*"))
    return []


def index_files(spec: StrPath) -> list[Path]:
    """What to fingerprint, to tell whether something built on an index is stale."""
    if is_url(spec):
        return []
    commits = lucene_commits(spec)
    return [*commits, *Path(spec).glob(ANALYZER_FILE)] if commits else [Path(spec)]


def engine_settings(retriever: Retriever) -> dict[str, str]:
    """What identifies an outside engine's index, beside `index_files`."""
    return getattr(retriever, "identity", {})
