"""A `Retriever` over an OpenSearch index that `clir index` has filled."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import count
from typing import Any

import numpy as np

from clir.bm25 import BM25
from clir.errors import ArtefactError, InputError
from clir.formats.opensearch import to_opensearch
from clir.index.opensearch.client import Client, Json, Refused, json_lines
from clir.index.opensearch.layout import (
    FORMAT,
    ID,
    MOST_HITS,
    TERMS,
    WORDS_ID,
    current_generation,
    facts_of,
)
from clir.index.outside import NOWHERE, Frequencies, OutsideIndex, open_unchanged, word_table
from clir.query import Query
from clir.retrieval import Document, Words
from clir.runtime.lazy import lazy
from clir.runtime.pickling import by_reopening
from clir.text.analyzer import Analyzer
from clir.text.normalize import SNOWBALL

# Shards first share their statistics; by default each would score with its own.
_SEARCH_HEADER = {"search_type": "dfs_query_then_fetch", "allow_partial_search_results": False}
_SEARCH = {
    "sort": [{"_score": "desc"}, {ID: "desc"}],
    "stored_fields": "_none_",  # the sort values are all that is needed
    "track_total_hits": False,  # so that the engine may skip documents
}
_TERM_COUNTS = {"term_statistics": True, "fields": [TERMS]} | dict.fromkeys(
    ("field_statistics", "positions", "offsets", "payloads"), False
)


class OpenSearchIndex(OutsideIndex):
    """It stays with one generation. `replaced` is set once that is found to be gone."""

    def __init__(self, address: str, k1: float = BM25.k1, b: float = BM25.b) -> None:
        super().__init__(BM25(k1, b))
        self._address, self._client = address, Client(address)
        if not (found := current_generation(self._client)):
            raise ArtefactError("no such index; make it with: clir index DOCS --out URL", address)
        self._name, description = found
        facts, settings = facts_of(description), description["settings"]["index"]
        if (facts["format"], facts["snowball"]) != (FORMAT, SNOWBALL):
            raise ArtefactError(
                "was made by another release of clir or Snowball; rebuild it", address
            )
        own = [float(settings["similarity"]["default"][name]) for name in ("k1", "b")]
        if not all(map(math.isclose, own, (k1, b))):
            problem = f"scores with k1 {own[0]:g} and b {own[1]:g}, which a search cannot change"
            raise InputError(problem, address)
        self._analyzer, self._documents = Analyzer(facts["language"]), facts["documents"]
        self.identity = {"engine": "opensearch", "generation": self._name}
        self.version = self._name
        self._shards = int(settings["number_of_shards"])

    def __reduce__(self) -> tuple[Any, ...]:
        return by_reopening(
            open_unchanged, OpenSearchIndex, self.version, self._address, self.bm25.k1, self.bm25.b
        )

    @property
    def analyzer(self) -> Analyzer:
        return self._analyzer

    @property
    def document_count(self) -> int:
        return self._documents

    @property
    def mean_length(self) -> float:
        return self._term_count / max(self._documents, 1)

    @property
    def words(self) -> Words:
        return self.word_counts

    def document(self, id: str) -> Document | None:
        id = str(id)
        (source,) = self._sources([id]) if id and id != WORDS_ID else (None,)
        return None if source is None else Document(id, source["title"], source["text"])

    def word_counts(self) -> tuple[list[str], np.ndarray]:
        return self._words

    @lazy
    def _words(self) -> tuple[list[str], np.ndarray]:
        return word_table(self._held([WORDS_ID])[0]["words"])

    def _search(self, queries: Sequence[Query], k: int) -> list[list[tuple[str, float]]]:
        if k > MOST_HITS:
            raise InputError(f"OpenSearch gives at most {MOST_HITS:,} hits, not {k:,}")
        bodies = [_SEARCH | {"size": k, "query": self._dsl(query)} for query in queries]
        lines = json_lines(line for body in bodies for line in (_SEARCH_HEADER, body))
        return [
            [(hit["sort"][1], hit["sort"][0]) for hit in answer["hits"]["hits"]]
            for answer in self._ask("_msearch", lines, "responses", len(bodies))
        ]

    def _dsl(self, query: Query) -> Json:
        """Alternatives cannot add up their tf here, but boosts give them the group's idf."""
        weights = self._weights(query)
        for bound, shares, idfs in self._weighed_groups(query):
            for term, share in shares.items():
                weights[term] = weights.get(term, 0.0) + bound * share / idfs[term]
        return to_opensearch(Query(weights, clauses=query.clauses), {}, [TERMS])

    def _count(self, terms: Sequence[str]) -> Mapping[str, Frequencies]:
        """Each shard counts only its own documents, so all are shown a text of the terms."""
        totals: dict[str, Frequencies] = {}
        for answer in self._show_shards(" ".join(terms), _TERM_COUNTS):
            for term, found in answer.get("terms", {}).items():
                documents, occurrences = totals.get(term, NOWHERE)
                totals[term] = Frequencies(
                    documents + found.get("doc_freq", 0), occurrences + found.get("ttf", 0)
                )
        return totals

    @lazy
    def _term_count(self) -> int:
        answers = self._show_shards("any", _TERM_COUNTS | {"field_statistics": True})
        return sum(answer.get("field_statistics", {}).get("sum_ttf", 0) for answer in answers)

    def _show_shards(self, text: str, options: Json) -> list[Json]:
        docs = [options | {"doc": {TERMS: text}, "routing": routing} for routing in self._routings]
        answers = self._ask("_mtermvectors", {"docs": docs}, "docs", len(docs))
        return [answer["term_vectors"].get(TERMS, {}) for answer in answers]

    @lazy
    def _routings(self) -> list[str]:
        """For each shard, a routing value that leads to it."""
        routings: dict[int, str] = {}
        for routing in map(str, count()):
            reply = self._client.request("GET", f"/{self._name}/_search_shards?routing={routing}")
            if not reply["shards"] or not reply["shards"][0]:
                raise self._client.error("a shard of the index is not available")
            routings.setdefault(reply["shards"][0][0]["shard"], routing)
            if len(routings) == self._shards:
                break
        return list(routings.values())

    def _vectors(self, ids: Sequence[str]) -> list[Mapping[str, int]]:
        analyse = self.analyzer.terms
        return [Counter(analyse(s["title"]) + analyse(s["text"])) for s in self._held(ids)]

    def _held(self, ids: Sequence[str]) -> list[Json]:
        sources = [source for source in self._sources(ids) if source is not None]
        if len(sources) < len(ids):
            raise self._client.error("has lost documents; rebuild it")
        return sources

    def _sources(self, ids: Sequence[str]) -> list[Json | None]:
        answers = self._ask("_mget", {"ids": ids}, "docs", len(ids))
        return [answer["_source"] if answer["found"] else None for answer in answers]

    def _ask(self, endpoint: str, body: Json | bytes, key: str, parts: int) -> list[Any]:
        client = self._client

        def attempt() -> list[Json]:
            reply = client.once("POST", f"/{self._name}/{endpoint}", body)
            return list(client.whole(client.items(reply, key, parts)))

        try:
            return client.retrying(attempt)
        except Refused as error:
            if error.status != 404:
                raise
            self.replaced = True
            raise client.error("was rebuilt or deleted since it was opened") from error
