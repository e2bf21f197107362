"""What a `Retriever` needs on top of an engine that knows terms and documents only by name."""

import threading
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from xxhash import xxh32_intdigest

from clir.bm25 import BM25, idf
from clir.errors import ArtefactError, InputError
from clir.index.search.batch import scores_with
from clir.query import Query
from clir.retrieval import Ranking, Retriever, TermVectors
from clir.text.analyzer import Analyzer

_NUMBERS = 2**31
_MOST_ABSENT = 2**16


class Frequencies(NamedTuple):
    documents: int
    occurrences: int


NOWHERE = Frequencies(0, 0)


class WeighedGroup(NamedTuple):
    """A group's alternatives that some document holds."""

    bound: float  # the group's weight times the idf of its df, Σ p·df
    shares: dict[str, float]
    idfs: dict[str, float]


class OutsideIndex(Retriever, ABC):
    """A document's key is its id. A term's frequencies are asked for once."""

    def __init__(self, bm25: BM25) -> None:
        self.bm25 = bm25
        self._lock = threading.Lock()
        self._numbers: dict[str, int] = {}
        self._texts: dict[int, str] = {}
        self._frequencies: dict[int, Frequencies] = {-1: NOWHERE}
        self._absent: set[str] = set()

    @abstractmethod
    def _search(self, queries: Sequence[Query], k: int) -> list[list[tuple[str, float]]]:
        """Ids and scores, in the order of a `Ranking`."""

    @abstractmethod
    def _count(self, terms: Sequence[str]) -> Mapping[str, Frequencies]:
        """Frequencies over the whole collection. Absent terms may be left out."""

    @abstractmethod
    def _vectors(self, ids: Sequence[str]) -> list[Mapping[str, int]]: ...

    def search(self, queries: Sequence[Query], k: int) -> list[Ranking]:
        if k < 1:
            raise InputError(f"the number of hits must be at least 1, not {k}")
        self.term_numbers([t for query in queries for _, shares in query.groups for t in shares])
        # Hypotheses often come to the same query once they are analysed.
        names = [repr((sorted(q.terms.items()), q.groups, q.clauses)) for q in queries]
        distinct = dict(zip(names, queries, strict=True))
        found = (
            self._search([*distinct.values()], min(int(k), self.document_count)) if names else []
        )
        rankings = dict(zip(distinct, map(_ranking, found), strict=True))
        return [rankings[name] for name in names]

    def term_numbers(self, terms: Sequence[str]) -> np.ndarray:
        new = sorted({t for t in terms if t not in self._numbers and t not in self._absent})
        if new:
            counted = self._count(new)
            with self._lock:
                if len(self._absent) > _MOST_ABSENT:
                    self._absent = set()
                for term in new:
                    self._remember(term, counted.get(term, NOWHERE))
        return np.array([self._numbers.get(term, -1) for term in terms], np.int32)

    def term_texts(self, numbers: np.ndarray) -> list[str]:
        return [self._texts[number] for number in numbers.tolist()]

    def document_frequencies(self, numbers: np.ndarray) -> np.ndarray:
        return np.array([self._frequencies[n].documents for n in numbers.tolist()], np.int64)

    def collection_frequencies(self, numbers: np.ndarray) -> np.ndarray:
        return np.array([self._frequencies[n].occurrences for n in numbers.tolist()], np.int64)

    def term_vectors(self, keys: np.ndarray) -> TermVectors:
        vectors = self._vectors(keys.tolist()) if len(keys) else []
        numbers = self.term_numbers([*chain.from_iterable(vectors)])
        counts = np.array([n for vector in vectors for n in vector.values()], np.int32)
        # Stored text may hold a word that was not indexed.
        kept = numbers >= 0
        offsets = np.cumsum([0, *kept], dtype=np.int64)[np.cumsum([0, *map(len, vectors)])]
        return TermVectors(offsets, numbers[kept], counts[kept])

    def document_ids(self, keys: np.ndarray) -> list[str]:
        return keys.tolist()

    def _weights(self, query: Query) -> dict[str, float]:
        return {
            t: float(weight) for t, weight in sorted(query.terms.items()) if scores_with(weight)
        }

    def _weighed_groups(self, query: Query) -> list[WeighedGroup]:
        groups = []
        for weight, alternatives in query.groups:
            terms = [term for term, p in sorted(alternatives.items()) if scores_with(p)]
            found = self.document_frequencies(self.term_numbers(terms)).tolist()
            documents = {term: count for term, count in zip(terms, found, strict=True) if count}
            if scores_with(weight) and documents:
                shares = {term: float(alternatives[term]) for term in documents}
                df = min(sum(shares[t] * n for t, n in documents.items()), self.document_count)
                idfs = {term: idf(n, self.document_count) for term, n in documents.items()}
                bound = float(weight) * idf(df, self.document_count)
                groups.append(WeighedGroup(bound, shares, idfs))
        return groups

    def _remember(self, term: str, frequencies: Frequencies) -> None:
        if not frequencies.documents:
            self._absent.add(term)
        elif term not in self._numbers:
            # Numbers break ties in feedback, so they must not follow the order of asking.
            number = xxh32_intdigest(term.encode(errors="replace")) % _NUMBERS
            while number in self._texts:
                number = (number + 1) % _NUMBERS
            self._texts[number], self._frequencies[number] = term, frequencies
            self._numbers[term] = number


def open_unchanged(opener: Callable[..., Retriever], version: str, *arguments: Any) -> Retriever:
    """For unpickling."""
    if (index := opener(*arguments)).version != version:
        raise ArtefactError("this index was rebuilt after it was pickled", arguments[0])
    return index


def count_words(chunks: Mapping[str, int], analyzer: Analyzer) -> Counter[str]:
    """From counts of what white space separates, the counts of folded words."""
    words: Counter[str] = Counter()
    for chunk, count in chunks.items():
        for word in analyzer.words(chunk):
            words[word] += count
    return words


def word_table(counts: Mapping[str, int]) -> tuple[list[str], np.ndarray]:
    words = sorted(counts)
    return words, np.array([counts[word] for word in words], np.int64)


def _ranking(hits: Iterable[tuple[str, float]]) -> Ranking:
    scores = dict(hits)
    return Ranking(np.array([*scores], object), np.array([*scores.values()], np.float32))
