"""A dataset of ir_datasets, as the three files of a collection. It downloads what is read."""

import io
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import orjson

from clir.errors import ClirError, InputError, ServiceError, import_extra
from clir.formats.streams import CHUNK
from clir.names import DATASET

_NOT_TEXT = ("doc_id", "title", "url")
_TITLES = {"title", "text", "query"}


def dataset_files(name: str) -> dict[str, Callable[[], io.BufferedReader]]:
    """How to open each file of `irds:ID`, by its name in a BEIR collection."""
    library = import_extra("ir_datasets", "datasets")
    id = name.removeprefix(DATASET)
    try:
        dataset = library.load(id)
    except KeyError:
        raise InputError("ir_datasets has no such id; see https://ir-datasets.com", name) from None

    def open_part(part: str, what: str, lines: Callable[[Any], Iterator[bytes]]) -> Any:
        if not dataset.has(part):
            within = [n for n in library.registry if n.startswith(f"{id}/")]
            having = [DATASET + n for n in within if library.load(n).has(part)]
            advice = f"; these do: {', '.join(having[:6])}" if having else ""
            raise InputError(f"has no {what}{advice}", name)
        return io.BufferedReader(_Lines(lines(dataset), name), CHUNK)

    return {
        "corpus.jsonl": partial(open_part, "docs", "documents", _documents),
        "queries.jsonl": partial(open_part, "queries", "topics", _topics),
        "qrels.json": partial(open_part, "qrels", "judgments", _judgments),
    }


def _documents(dataset: Any) -> Iterator[bytes]:
    for document in dataset.docs_iter():
        fields = _texts(document)
        title = fields.get("title", "")
        if hasattr(document, "default_text"):
            text = document.default_text().removeprefix(f"{title} ")
        else:
            text = "\n".join(value for key, value in fields.items() if key not in _NOT_TEXT)
        yield orjson.dumps({"id": document.doc_id, "title": title, "text": text})


def _topics(dataset: Any) -> Iterator[bytes]:
    for query in dataset.queries_iter():
        fields = _texts(query)
        fields["id"] = fields.pop("query_id")
        if not fields.keys() & _TITLES and hasattr(query, "default_text"):
            fields["title"] = query.default_text()
        # HC4 and NeuCLIR keep translations in further fields, so they have no single language.
        if dataset.queries_lang() and "translation_lang" not in fields:
            fields["lang"] = dataset.queries_lang()
        yield orjson.dumps(fields)


def _judgments(dataset: Any) -> Iterator[bytes]:
    """Where a document is judged twice the last grade counts, as in ir_datasets itself."""
    yield orjson.dumps(dataset.qrels_dict())


def _texts(row: Any) -> dict[str, str]:
    return {key: value for key, value in row._asdict().items() if isinstance(value, str)}


class _Lines(io.RawIOBase):
    """Lines as a stream, so that a collection is not copied to disk or held in memory."""

    def __init__(self, lines: Iterator[bytes], name: str) -> None:
        self._lines, self._name, self._rest = lines, name, memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size = 0
        while size < len(buffer) and (rest := self._rest or self._next()):
            taken = min(len(rest), len(buffer) - size)
            buffer[size : size + taken], self._rest = rest[:taken], rest[taken:]
            size += taken
        return size

    def _next(self) -> memoryview:
        try:
            line = next(self._lines, None)
        except ClirError:
            raise
        except Exception as error:  # each dataset fails in its own way
            cause = " ".join(f"{type(error).__name__}: {error}".split())[:300]
            raise ServiceError(f"{self._name}: ir_datasets failed with {cause}") from error
        return memoryview(b"" if line is None else line + b"\n")
