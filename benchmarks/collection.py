"""The synthetic collection that the retrieval stages share, and its clir index."""

import random
import re
from itertools import islice
from pathlib import Path

import orjson

from benchmarks.harness import Bench
from clir.formats.documents import read_documents
from clir.index.build import build_index, index_is_current
from clir.runtime.files import write_whole
from clir.runtime.progress import track

_SOURCES = ("english", "nfcorpus/docs.jsonl.gz", "scifact/docs.jsonl.gz")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[A-Z])")


def usual_size(bench: Bench) -> int:
    return 2_000 if bench.small else 500_000


def documents(bench: Bench, size: int | None = None) -> Path:
    """A JSONL file that is alone in its folder, as Pyserini wants it."""
    size = size or usual_size(bench)
    path = bench.work / f"documents-{size}" / "documents.jsonl"
    if not path.exists():
        write_documents(bench, path, size)
    return path


def write_documents(bench: Bench, path: Path, size: int, new_words: bool = False) -> None:
    """Documents of 3 to 13 random sentences. With `new_words`, every second one coins a word."""
    sentences = [
        sentence
        for record in read_documents([bench.data / source for source in _SOURCES])
        for sentence in _SENTENCE_END.split(record.text)
    ]
    draw = random.Random(0)
    with write_whole(path, binary=True) as file:
        for number in track(range(size), "Writing documents"):
            text = " ".join(draw.choices(sentences, k=draw.randint(3, 13)))
            if new_words:
                text += f" word{draw.randint(0, number // 2):x} word{number // 2:x}."
            file.write(orjson.dumps({"id": f"d{number}", "contents": text}) + b"\n")


def index(bench: Bench, size: int | None = None) -> Path:
    size = size or usual_size(bench)
    paths, out = [documents(bench, size)], bench.work / f"clir-{size}"
    if not index_is_current(paths, out):
        build_index(paths, out)
    return out


def long_queries(bench: Bench, count: int, words: int = 200) -> list[str]:
    """The openings of medical abstracts, as when a whole case report is the query."""
    texts = (record.text.split() for record in read_documents([bench.data / "cf/docs.jsonl.gz"]))
    return list(islice((" ".join(text[:words]) for text in texts if len(text) >= words), count))
