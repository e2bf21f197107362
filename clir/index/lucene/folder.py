"""An Anserini index: every call into Lucene, in the index's own terms."""

from base64 import b64decode
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import orjson

from clir.errors import ArtefactError
from clir.formats.records import TEXTS, TITLES
from clir.index.lucene.java import in_java, java, lucene, to_python
from clir.index.lucene.queries import CONTENTS, ID, BoostedQuery, all_of, lucene_query
from clir.index.outside import NOWHERE, Frequencies
from clir.retrieval import Document
from clir.runtime.files import StrPath

_MOST_CLAUSES = 2**20


class Folder:
    @in_java
    def __init__(self, path: StrPath, k1: float, b: float) -> None:
        self._utilities = java("io.anserini.index.IndexReaderUtils")
        self._reader = self._utilities.getReader(str(path))
        self._searcher = lucene("search.IndexSearcher")(self._reader)
        self._searcher.setSimilarity(lucene("search.similarities.BM25Similarity")(k1, b))
        self._searcher.setMaxClauseCount(_MOST_CLAUSES)
        fields = lucene("index.FieldInfos").getMergedFieldInfos(self._reader)
        ids, contents = fields.fieldInfo(ID), fields.fieldInfo(CONTENTS)
        kind = ids and ids.getDocValuesType().toString()
        if contents is None or kind not in ("BINARY", "SORTED"):
            raise ArtefactError("is a Lucene index, but not a text index of Pyserini's", path)
        types = lucene("search.SortField$Type")
        by_id = lucene("search.SortField")(
            ID, types.STRING_VAL if kind == "BINARY" else types.STRING, True
        )
        self._order = lucene("search.Sort")(lucene("search.SortField").FIELD_SCORE, by_id)
        self._stored = self._reader.storedFields()
        self.has_vectors: bool = contents.hasVectors()
        self.document_count: int = self._reader.getDocCount(CONTENTS)
        self.term_count: int = self._reader.getSumTotalTermFreq(CONTENTS)

    @in_java
    def search(self, queries: Sequence[BoostedQuery], k: int) -> list[list[tuple[str, float]]]:
        rankings = []
        for query in queries:
            top = self._searcher.search(lucene_query(query), k, self._order)
            rankings.append([_hit(*hit["fields"]) for hit in to_python(top)["scoreDocs"]])
        return rankings

    @in_java
    def count(self, terms: Iterable[str]) -> list[Frequencies]:
        def frequencies(term: Any) -> Frequencies:
            documents = self._reader.docFreq(term)
            return (
                Frequencies(documents, self._reader.totalTermFreq(term)) if documents else NOWHERE
            )

        return [frequencies(lucene("index.Term")(CONTENTS, term)) for term in terms]

    @in_java
    def holds(self, id: str, terms: Iterable[str]) -> bool:
        return self._searcher.count(all_of(id, terms)) > 0

    @in_java
    def vectors(self, ids: Iterable[str]) -> list[Mapping[str, int]]:
        return [to_python(self._utilities.getDocumentVector(self._reader, id)) or {} for id in ids]

    @in_java
    def document(self, id: str) -> Document | None:
        number = self._utilities.convertDocidToLuceneDocid(self._reader, id)
        return None if number < 0 else self._document(number)

    @in_java
    def sample(self, documents: int, characters: int) -> list[Document]:
        """Evenly spaced documents that have stored text, thinned to about so many characters."""
        total = self._reader.maxDoc()
        first = [self._document(n) for n in range(0, total, max(1, total // 20))]
        if not (size := sum(len(title) + len(text) for _, title, text in first)):
            return []
        wanted = max(1, min(documents, total, characters * len(first) // size))
        found = (self._document(n * total // wanted) for n in range(wanted))
        return [document for document in found if document.title or document.text]

    def _document(self, number: int) -> Document:
        """Raw JSON tells the title from the text, so it goes first."""
        stored = self._stored.document(number)
        raw = stored.get("raw") or ""
        try:
            fields = orjson.loads(raw)
        except orjson.JSONDecodeError:
            fields = None
        if isinstance(fields, dict) and (text := _first(fields, (CONTENTS, *TEXTS))):
            return Document(stored.get(ID), _first(fields, TITLES), text)
        return Document(stored.get(ID), "", stored.get(CONTENTS) or raw)


def _first(fields: Mapping[str, Any], names: Iterable[str]) -> str:
    return next((v for v in map(fields.get, names) if v and isinstance(v, str)), "")


def _hit(score: float, id: Mapping[str, Any]) -> tuple[str, float]:
    """From the sort values as JSON, in which a `BytesRef` is a slice of Base64."""
    start = id["offset"]
    return b64decode(id["bytes"])[start : start + id["length"]].decode(), score
