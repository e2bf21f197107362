"""The embedded BM25 engine."""

import threading
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from clir.artefact import Artefact, open_artefact
from clir.bm25 import BM25
from clir.errors import InputError
from clir.index.forward import Forward
from clir.index.layout import KIND, UPGRADED_FROM, Postings, analyzer_of
from clir.index.search import scoring
from clir.index.search.accumulate import Workspace
from clir.index.search.batch import ABSENT, Term, Units, batch_of, units_of
from clir.index.search.best import HIT, room_for
from clir.index.search.clauses import allowed_rows
from clir.index.search.envelope import LEAST_QUERIES
from clir.index.store import Store
from clir.index.strings import Strings
from clir.index.version_1 import UnorderedForward
from clir.query import Clause, Query
from clir.retrieval import Document, Ranking, Retriever, TermSequences, TermVectors, Words, analysed
from clir.runtime.files import StrPath
from clir.runtime.pickling import by_reopening
from clir.text.analyzer import Analyzer
from clir.text.memo import WordMemo

_ALL_ROWS = np.zeros(0, np.bool_)


class _PerThread(threading.local):
    def __init__(self) -> None:
        self.work = Workspace.new()


class Index(Retriever):
    """A `Retriever` over an index artefact. A document's key is its place among the sorted ids."""

    self_contained = True

    def __init__(self, artefact: Artefact, k1: float = BM25.k1, b: float = BM25.b) -> None:
        self.artefact, self.bm25, self.folder = artefact, BM25(k1, b), artefact.place
        self.version = artefact.facts.get(UPGRADED_FROM, artefact.manifest["checksum"])
        self._analyzer = analyzer_of(artefact)
        self._count: int = artefact.facts["documents"]
        self._ids, self._terms = Strings(artefact, "ids"), Strings(artefact, "terms")
        self._store = Store(artefact)
        self.is_old = artefact.manifest["format"] < KIND.version
        self.forward = (
            UnorderedForward(artefact, self._analyse) if self.is_old else Forward(artefact)
        )
        self._keys, self._rows = artefact["keys"], artefact["rows"]
        self._postings = Postings.of(artefact)
        self._norms = self.bm25.norms(artefact["lengths"], self.mean_length)
        self._look_up = WordMemo(self._find).__getitem__
        self._thread = _PerThread()

    @classmethod
    def open(cls, path: StrPath, k1: float = BM25.k1, b: float = BM25.b) -> "Index":
        return cls(open_artefact(path, KIND), k1, b)

    def __reduce__(self) -> tuple[Any, ...]:
        return by_reopening(Index, self.artefact, self.bm25.k1, self.bm25.b)

    @property
    def analyzer(self) -> Analyzer:
        return self._analyzer

    @property
    def document_count(self) -> int:
        return self._count

    @property
    def mean_length(self) -> float:
        return self.artefact.facts["tokens"] / max(self._count, 1)

    @property
    def words(self) -> Words:
        return self.word_counts

    def with_bm25(self, bm25: BM25) -> "Index":
        return Index(self.artefact, bm25.k1, bm25.b)

    def search(self, queries: Sequence[Query], k: int) -> list[Ranking]:
        """The exact top k of each query. Queries share a pass, and equal ones their ranking."""
        if k < 1:
            raise InputError(f"the number of hits must be at least 1, not {k}")
        if not any(query.clauses for query in queries):
            return self._search(queries, k, _ALL_ROWS)
        places: dict[tuple[Clause, ...], list[int]] = defaultdict(list)
        for place, query in enumerate(queries):
            places[query.clauses].append(place)
        rankings: dict[int, Ranking] = {}
        for clauses, alike in places.items():
            allowed = allowed_rows(clauses, self._postings, self._number) if clauses else _ALL_ROWS
            found = self._search([queries[place] for place in alike], k, allowed)
            rankings.update(zip(alike, found, strict=True))
        return [rankings[place] for place in range(len(queries))]

    def term_numbers(self, terms: Sequence[str]) -> np.ndarray:
        return np.array([term.number for term in map(self._look_up, terms)], np.int32)

    def term_texts(self, numbers: np.ndarray) -> list[str]:
        return self._terms.take(numbers)

    def document_frequencies(self, numbers: np.ndarray) -> np.ndarray:
        return self.artefact["document_frequencies"].take(numbers)

    def collection_frequencies(self, numbers: np.ndarray) -> np.ndarray:
        return self.artefact["collection_frequencies"].take(numbers)

    def term_vectors(self, keys: np.ndarray) -> TermVectors:
        return self.forward.term_vectors(self._rows.take(keys))

    def term_sequences(self, keys: np.ndarray) -> TermSequences:
        return self.forward.term_sequences(self._rows.take(keys))

    def document_ids(self, keys: np.ndarray) -> list[str]:
        return self._ids.take(keys)

    def document(self, id: str) -> Document | None:
        id = str(id)
        key = self._ids.find(id)
        return None if key < 0 else Document(id, *self._store.title_and_text(self._rows[key]))

    def word_counts(self) -> tuple[list[str], np.ndarray]:
        return Strings(self.artefact, "words").all(), self.artefact["word_counts"]

    def _search(self, queries: Sequence[Query], k: int, allowed: np.ndarray) -> list[Ranking]:
        k = min(int(k), self._count + 1)
        # Hypotheses often come to the same query once they are analysed.
        distinct: dict[Units, int] = {}
        places = [
            distinct.setdefault(units_of(query, self._look_up, self._count), len(distinct))
            for query in queries
        ]
        several_segments = len(self._postings.segment_starts) > 2
        batch = batch_of(distinct, share=several_segments and len(distinct) >= LEAST_QUERIES)
        hits = np.empty((len(distinct), room_for(k)), np.int64)
        sizes = np.zeros(len(distinct), np.int64)
        work = self._thread.work
        scoring.search(
            self._postings, self._norms, self._keys, batch, allowed, work, k, hits, sizes
        )
        rankings = []
        for query, size in enumerate(sizes.tolist()):
            found = hits[query, :size]
            found.sort()
            best = found.view(HIT)[::-1][:k]
            rankings.append(Ranking(best["key"].copy(), best["score"].copy()))
        return [rankings[place] for place in places]

    def _analyse(self, rows: np.ndarray) -> TermSequences:
        return analysed(self, [self._store.title_and_text(row) for row in rows.tolist()])

    def _find(self, term: str) -> Term:
        number = self._terms.find(term)
        if number < 0:
            return ABSENT
        frequency = int(self.artefact["document_frequencies"][number])
        first, end = self._postings.list_runs[2 * number + 1 : 2 * number + 3].tolist()
        return Term.of(number, frequency, self._count, has_high_bytes=first < end)

    def _number(self, term: str) -> int:
        return self._look_up(term).number
