"""Selection by retrieval: sentences become the documents of a temporary index."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import orjson

from clir.index.build import build_index
from clir.index.reader import Index
from clir.query import Query
from clir.runtime.progress import track
from clir.runtime.threads import thread_map
from clir.translate.corpus import Text
from clir.translate.vocabulary import WordIds

# Queries overlap and some find little, so each goes this much deeper than its even share.
DEPTH = 20


def lines_of(text: Text, ids: WordIds) -> list[str]:
    words = np.array(ids.words(), object)[text.words].tolist()
    return [" ".join(words[start:end]) for start, end in pairwise(text.offsets.tolist())]


def best_ranks(
    sentences: Sequence[str], queries: Sequence[str], language: str, wanted: int
) -> np.ndarray:
    """The best rank at which any query retrieves each sentence; infinite if none does."""
    ranks = np.full(len(sentences), np.inf)
    with TemporaryDirectory() as folder:
        documents = Path(folder, "sentences.jsonl")
        with documents.open("wb") as file:
            file.writelines(
                orjson.dumps({"id": str(row), "text": text}) + b"\n"
                for row, text in enumerate(sentences)
            )
        build_index([documents], Path(folder, "index"), language)
        index = Index.open(Path(folder, "index"))
        depth = max(1, min(wanted, DEPTH * (1 + wanted // max(1, len(queries)))))

        def search(text: str) -> np.ndarray:
            keys, _ = index.search([Query(Counter(index.analyzer.terms(text)))], depth)[0]
            return np.array(index.document_ids(keys), np.int64)

        for rows in track(thread_map(search, queries), "Queries searched", len(queries)):
            ranks[rows] = np.minimum(ranks[rows], np.arange(len(rows)))
    return ranks
