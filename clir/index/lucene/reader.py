"""A `Retriever` over an index that Pyserini or Anserini built."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from clir.bm25 import BM25
from clir.errors import ArtefactError, ServiceError
from clir.index.lucene.analyzers import analyzer_of
from clir.index.lucene.files import lucene_commits
from clir.index.lucene.folder import Folder
from clir.index.lucene.queries import BoostedQuery
from clir.index.lucene.spelling import Spelling
from clir.index.outside import Frequencies, OutsideIndex, open_unchanged, word_table
from clir.query import Clause, Condition, Group, Query
from clir.retrieval import Document, Words
from clir.runtime.files import StrPath, fingerprint
from clir.runtime.pickling import by_reopening
from clir.runtime.progress import log

# An index has only stems, so its words are learnt from this much of its stored text.
SAMPLE_DOCUMENTS = 20_000
SAMPLE_CHARACTERS = 2**24


class LuceneIndex(OutsideIndex):
    def __init__(self, path: StrPath, k1: float = BM25.k1, b: float = BM25.b) -> None:
        super().__init__(BM25(k1, b))
        try:
            self._path, self._folder = path, Folder(path, float(k1), float(b))
        except ServiceError as error:
            raise ArtefactError(f"cannot be read: {error}", path) from error
        self._place, self.version = Path(path).resolve(), fingerprint(lucene_commits(path)[-1])
        sample = self._folder.sample(SAMPLE_DOCUMENTS, SAMPLE_CHARACTERS)
        self._has_text = bool(sample)
        self.knows_documents = self._has_text or self._folder.has_vectors
        name = analyzer_of(self._folder, path, sample)
        log.info("%s: a Lucene index with the analyzer '%s'", path, name)
        chunks: Counter[str] = Counter()
        for _, title, text in sample:
            chunks.update(f"{title} {text}".split())
        self._spelling = Spelling(name, self._folder, chunks)
        self.identity = {"engine": "lucene", "analyzer": name}

    def __reduce__(self) -> tuple[Any, ...]:
        return by_reopening(
            open_unchanged, LuceneIndex, self.version, self._place, self.bm25.k1, self.bm25.b
        )

    @property
    def analyzer(self) -> Spelling:
        return self._spelling

    @property
    def document_count(self) -> int:
        return self._folder.document_count

    @property
    def mean_length(self) -> float:
        return self._folder.term_count / max(self.document_count, 1)

    def with_bm25(self, bm25: BM25) -> "LuceneIndex":
        return LuceneIndex(self._place, bm25.k1, bm25.b)

    def document(self, id: str) -> Document | None:
        return self._folder.document(str(id))

    @property
    def words(self) -> Words | None:
        return self.word_counts if self._has_text else None

    def word_counts(self) -> tuple[list[str], np.ndarray]:
        return word_table(self.analyzer.words)

    def _search(self, queries: Sequence[Query], k: int) -> list[list[tuple[str, float]]]:
        return self._folder.search([*map(self._boosted, queries)], k)

    def _boosted(self, query: Query) -> BoostedQuery:
        rename = self.analyzer.rename

        def renamed(values: Mapping[str, float]) -> dict[str, float]:
            return {rename(term): value for term, value in values.items()}

        def condition(sets: Condition) -> Condition:
            return tuple(frozenset(map(rename, terms)) for terms in sets)

        # Lucene gives a group the idf of its commonest term; the boost trades that for the group's.
        groups = [
            Group(bound / min(idfs.values()), renamed({t: min(p, 1.0) for t, p in shares.items()}))
            for bound, shares, idfs in self._weighed_groups(query)
        ]
        clauses = [
            Clause(condition(required), tuple(map(condition, excluded)))
            for required, excluded in query.clauses
        ]
        return BoostedQuery(renamed(self._weights(query)), groups, clauses)

    def _count(self, terms: Sequence[str]) -> Mapping[str, Frequencies]:
        counts = self._folder.count(map(self.analyzer.rename, terms))
        return dict(zip(terms, counts, strict=True))

    def _vectors(self, ids: Sequence[str]) -> list[Mapping[str, int]]:
        if self._folder.has_vectors:
            rename = self.analyzer.rename
            return [{rename(t): n for t, n in v.items()} for v in self._folder.vectors(ids)]
        if not self._has_text:
            raise ArtefactError(
                "stores neither text nor term vectors, which feedback and rerankers need; search"
                " with --no-feedback and no reranker, or rebuild it with --storeContents",
                self._path,
            )
        documents = filter(None, map(self._folder.document, ids))
        return [Counter(self.analyzer.terms(f"{title} {text}")) for _, title, text in documents]
