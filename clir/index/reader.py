"""The embedded BM25 engine."""

import threading
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from clir.artefact import Artefact, open_artefact
from clir.errors import InputError
from clir.index.forward import Forward
from clir.index.layout import KIND, Postings, analyzer_of
from clir.index.search import scoring
from clir.index.search.accumulate import Workspace
from clir.index.search.best import HIT, room_for
from clir.index.search.clauses import allowed_rows
from clir.index.search.envelope import LEAST_QUERIES
from clir.index.search.plan import ABSENT, Term, Units, plan_of, units_of
from clir.index.store import Store
from clir.index.strings import Strings
from clir.query import Clause, Query
from clir.retrieval import Document, Ranking, TermVectors
from clir.runtime.files import StrPath
from clir.text.memo import WordMemo

_ALL_ROWS = np.zeros(0, np.bool_)
_MOST_K1 = 1e6


class _PerThread(threading.local):
    def __init__(self) -> None:
        self.work = Workspace.new()


class Index:
    """A `Retriever` over an index artefact. A document's key is its place among the sorted ids."""

    def __init__(self, artefact: Artefact, k1: float = 0.9, b: float = 0.4) -> None:
        if not (0 <= k1 <= _MOST_K1 and 0 <= b <= 1):
            raise InputError(f"k1 must be from 0 to {_MOST_K1:g} and b from 0 to 1, not {k1}, {b}")
        self.artefact, self.k1, self.b = artefact, k1, b
        self.analyzer = analyzer_of(artefact)
        self.document_count: int = artefact.facts["documents"]
        self._ids, self._terms = Strings(artefact, "ids"), Strings(artefact, "terms")
        self._forward, self._store = Forward(artefact), Store(artefact)
        self._keys, self._rows = artefact["keys"], artefact["rows"]
        self._postings = Postings.of(artefact)
        mean_length = artefact.facts["tokens"] / max(self.document_count, 1) or 1
        norms = (k1 * (1 - b + b * artefact["lengths"] / mean_length)).astype(np.float32)
        self._norms = np.maximum(norms, np.finfo(np.float32).tiny)  # 0 / 0 would be NaN
        self._look_up = WordMemo(self._find).__getitem__
        self._thread = _PerThread()

    @classmethod
    def open(cls, path: StrPath, k1: float = 0.9, b: float = 0.4) -> "Index":
        return cls(open_artefact(path, KIND), k1, b)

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
        return self._forward.term_vectors(self._rows.take(keys))

    def document_ids(self, keys: np.ndarray) -> list[str]:
        return self._ids.take(keys)

    def document(self, id: str) -> Document | None:
        key = self._ids.find(id)
        return None if key < 0 else Document(id, *self._store.title_and_text(self._rows[key]))

    def words(self) -> tuple[list[str], np.ndarray]:
        """The collection's words, folded but not stemmed, sorted, and how often each occurs."""
        return Strings(self.artefact, "words").all(), self.artefact["word_counts"]

    def _search(self, queries: Sequence[Query], k: int, allowed: np.ndarray) -> list[Ranking]:
        k = min(int(k), self.document_count + 1)
        # Hypotheses often come to the same query once they are analysed.
        distinct: dict[Units, int] = {}
        places = [
            distinct.setdefault(units_of(query, self._look_up, self.document_count), len(distinct))
            for query in queries
        ]
        several_segments = len(self._postings.segment_starts) > 2
        plan = plan_of(distinct, share=several_segments and len(distinct) >= LEAST_QUERIES)
        hits = np.empty((len(distinct), room_for(k)), np.int64)
        sizes = np.zeros(len(distinct), np.int64)
        work = self._thread.work
        scoring.search(self._postings, self._norms, self._keys, plan, allowed, work, k, hits, sizes)
        rankings = []
        for query, size in enumerate(sizes.tolist()):
            found = hits[query, :size]
            found.sort()
            best = found.view(HIT)[::-1][:k]
            rankings.append(Ranking(best["key"].copy(), best["score"].copy()))
        return [rankings[place] for place in places]

    def _find(self, term: str) -> Term:
        number = self._terms.find(term)
        if number < 0:
            return ABSENT
        frequency = int(self.artefact["document_frequencies"][number])
        first, end = self._postings.list_runs[2 * number + 1 : 2 * number + 3].tolist()
        return Term.of(number, frequency, self.document_count, has_high_bytes=first < end)

    def _number(self, term: str) -> int:
        return self._look_up(term).number
