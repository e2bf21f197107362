"""What the methods need from a search engine."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np

from clir.arrays import offsets_of
from clir.bm25 import BM25
from clir.errors import InputError
from clir.query import Query

# Gives a collection's words, folded but not stemmed, sorted, and how often each occurs.
Words = Callable[[], tuple[list[str], np.ndarray]]


class Document(NamedTuple):
    id: str
    title: str
    text: str


class Ranking(NamedTuple):
    """Documents by falling `float32` score; ties by document id, descending by bytes.

    `keys` are the engine's own handles, such as row numbers. They sort as the ids do.
    """

    keys: np.ndarray
    scores: np.ndarray


class TermVectors(NamedTuple):
    """Document d has the terms `terms[offsets[d]:offsets[d + 1]]`, with `counts` alongside."""

    offsets: np.ndarray  # int64
    terms: np.ndarray  # int32 term numbers
    counts: np.ndarray  # int32


class TermSequences(NamedTuple):
    """Document d has the terms `terms[offsets[d]:offsets[d + 1]]`, in order, its title's first."""

    offsets: np.ndarray  # int64
    terms: np.ndarray  # int32 term numbers
    title_sizes: np.ndarray  # int32
    ordered: bool = True  # False if the engine does not know the order


class TextAnalyzer(Protocol):
    @property
    def language(self) -> str: ...

    def terms(self, text: str) -> list[str]:
        """The index terms of a text, in order, with repeats."""


class Retriever(Protocol):
    """A BM25 engine. All methods are safe to call from several threads.

    The members with a value or a body are defaults, which an engine need not have.
    """

    bm25: BM25 = BM25()
    # What tells an outside engine's index from another, for the settings of runs and rerankers.
    identity: Mapping[str, str] = {}
    # Where it is, if `clir index` made it.
    folder: Path | None = None
    # Changes whenever the documents do.
    version: str = ""
    # True once the engine has found that its index was rebuilt under it.
    replaced: bool = False
    # False if it can give neither the text nor the terms of a document.
    knows_documents: bool = True
    # True if it holds no connection, JVM or native thread, so that the process may fork.
    self_contained: bool = False

    @property
    def analyzer(self) -> TextAnalyzer: ...

    @property
    def document_count(self) -> int: ...

    def search(self, queries: Sequence[Query], k: int) -> list[Ranking]:
        """The exact top k of each query. The queries of one call may share their work."""

    def term_numbers(self, terms: Sequence[str]) -> np.ndarray:
        """An `int32` for each term, stable while the engine is open; -1 if no document has it."""

    def term_texts(self, numbers: np.ndarray) -> list[str]: ...

    def document_frequencies(self, numbers: np.ndarray) -> np.ndarray:
        """How many documents hold each term, as `int64`; 0 for the number -1."""

    def collection_frequencies(self, numbers: np.ndarray) -> np.ndarray:
        """How often each term occurs in all, likewise."""

    def term_vectors(self, keys: np.ndarray) -> TermVectors: ...

    def document_ids(self, keys: np.ndarray) -> list[str]: ...

    def document(self, id: str) -> Document | None: ...

    def term_sequences(self, keys: np.ndarray) -> TermSequences:
        """From the stored text. Without any, the terms of the term vectors stand in, unordered."""
        documents = [self.document(id) for id in self.document_ids(keys)]
        if documents and not any(each and (each.title or each.text) for each in documents):
            offsets, terms, counts = self.term_vectors(keys)
            titles = np.zeros(len(keys), np.int32)
            return TermSequences(offsets_of(counts)[offsets], terms.repeat(counts), titles, False)
        return analysed(self, [each[1:] if each else ("", "") for each in documents])

    @property
    def mean_length(self) -> float | None:
        """Terms in the average document, if that is known."""
        return None

    @property
    def words(self) -> Words | None:
        """None if the index stores no text."""
        return None

    def with_bm25(self, bm25: BM25) -> "Retriever":
        """The same index, scored with other parameters."""
        problem = f"this engine scores with k1 {self.bm25.k1:g} and b {self.bm25.b:g}"
        raise InputError(f"{problem}, which a search cannot change")


def analysed(retriever: Retriever, documents: Sequence[Sequence[str]]) -> TermSequences:
    """The terms of each title and text. Stored text may hold a word that was not indexed."""
    fields = [retriever.analyzer.terms(field) for document in documents for field in document]
    numbers = retriever.term_numbers([term for field in fields for term in field])
    kept = numbers >= 0
    ends = offsets_of(kept)[offsets_of([len(field) for field in fields])]
    return TermSequences(ends[::2].copy(), numbers[kept], np.diff(ends)[::2].astype(np.int32))
