"""tantivy with its English analyzer and stored text. Its k1 and b are fixed at 1.2 and 0.75."""

import re
from pathlib import Path
from typing import Any

import tantivy

from benchmarks.engines import read

_HEAP_BYTES = 500_000_000


def build(documents: Path, folder: Path, threads: int) -> None:
    schema = tantivy.SchemaBuilder()
    schema.add_text_field("id", stored=True, tokenizer_name="raw")
    schema.add_text_field("text", stored=True, tokenizer_name="english", index_option="freq")
    index = _with_analyzer(tantivy.Index(schema.build(), path=str(folder)))
    writer = index.writer(_HEAP_BYTES, threads)
    for name, text in read(documents):
        writer.add_document(tantivy.Document(id=name, text=text))
    writer.commit()
    writer.wait_merging_threads()


class Searcher:
    def __init__(self, folder: Path) -> None:
        self.index = _with_analyzer(tantivy.Index.open(str(folder)))
        self.searcher = self.index.searcher()

    def prepare(self, texts: list[str]) -> list[tantivy.Query]:
        plain = [" ".join(re.findall(r"[^\W_]+", text.lower())) for text in texts]
        return [self.index.parse_query(text, ["text"]) for text in plain]

    def search(self, queries: list[tantivy.Query], k: int) -> list[Any]:
        return [self.searcher.search(query, k, count=False).hits for query in queries]

    def ids(self, found: list[Any]) -> list[str]:
        return [self.searcher.doc(address)["id"][0] for _, address in found[0]]


def _with_analyzer(index: tantivy.Index) -> tantivy.Index:
    builder = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple())
    builder = builder.filter(tantivy.Filter.lowercase()).filter(tantivy.Filter.stopword("english"))
    index.register_tokenizer("english", builder.filter(tantivy.Filter.stemmer("english")).build())
    return index
