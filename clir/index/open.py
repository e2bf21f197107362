"""Opens whatever names a collection: our own index, a Lucene index or an OpenSearch address."""

from pathlib import Path

from clir.bm25 import BM25
from clir.index.lucene.files import ANALYZER_FILE, lucene_commits
from clir.names import is_url
from clir.retrieval import Retriever
from clir.runtime.files import StrPath
from clir.runtime.progress import log


def open_retriever(spec: StrPath, k1: float = BM25.k1, b: float = BM25.b) -> Retriever:
    if is_url(spec):
        from clir.index.opensearch.reader import OpenSearchIndex

        return OpenSearchIndex(str(spec), k1, b)
    if lucene_commits(spec):
        from clir.index.lucene.reader import LuceneIndex

        return LuceneIndex(spec, k1, b)
    from clir.index.reader import Index

    index = Index.open(spec, k1, b)
    if index.is_old:
        log.info("To search this older index faster, run: clir index --upgrade --out %s", spec)
    return index


def index_files(spec: StrPath) -> list[Path]:
    """What to fingerprint, to tell whether something built on an index is stale."""
    if is_url(spec):
        return []
    commits = lucene_commits(spec)
    return [*commits, *Path(spec).glob(ANALYZER_FILE)] if commits else [Path(spec)]
