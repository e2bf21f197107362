"""Building an index from document files."""

from array import array
from collections.abc import Iterable, Iterator
from typing import Any

from clir.artefact import build_artefact, is_current
from clir.errors import InputError
from clir.formats.documents import Record
from clir.formats.memory_documents import documents_of
from clir.formats.sources import listed
from clir.index.layout import KIND
from clir.index.store import Joined, compress, join_fields
from clir.index.write import write_index
from clir.index.write.chunks import Chunked
from clir.index.write.counting import Analysed, term_sequences
from clir.index.write.segments import Batch
from clir.index.write.vocabulary import Vocabulary
from clir.runtime.files import StrPath
from clir.runtime.progress import track
from clir.runtime.threads import thread_map
from clir.text.analyzer import Analyzer
from clir.text.normalize import SNOWBALL

Paths = StrPath | Iterable[StrPath]

BATCH_DOCUMENTS = 2**11
BATCH_CHARACTERS = 2**22
_MOST_THREADS = 3  # more would only wait for the reader


def build_index(paths: Any, out: StrPath, language: str = "en", encoding: str = "utf-8") -> None:
    """Index some files or folders, a data frame or dicts, replacing any index at `out`."""
    paths, documents = documents_of(paths, encoding)
    vocabulary = Vocabulary(Analyzer(language))
    with build_artefact(out, KIND, settings(language, encoding), paths) as writer:
        records = with_unique_ids(documents)
        batches = analyse(records, vocabulary)
        write_index(writer, batches, vocabulary.serials, vocabulary.word_counts)
        if not writer.facts["documents"]:
            raise InputError("no documents found", ", ".join(map(str, paths)) or None)


def index_is_current(
    paths: Paths, out: StrPath, language: str = "en", encoding: str = "utf-8"
) -> bool:
    """Whether `build_index` would write what is already there."""
    return is_current(out, KIND, settings(language, encoding), listed(paths))


def settings(language: str, encoding: str) -> dict[str, Any]:
    return {"language": language, "snowball": SNOWBALL, "encoding": encoding}


def with_unique_ids(records: Iterable[Record]) -> Iterator[Record]:
    """Pass the records through, refusing a repeated id."""
    seen: dict[str, str] = {}  # id -> path
    lines = array("q")
    for record in records:
        name, _, _, path, line = record
        if name in seen:
            first = f"{seen[name]}:{lines[list(seen).index(name)]}"
            raise InputError(f"the document id {name!r} was already used at {first}", path, line)
        seen[name] = path
        lines.append(line)
        yield record


def analyse(records: Iterable[Record], vocabulary: Vocabulary) -> Iterator[Batch]:
    """Python's share runs on this thread. Batches are numbered in turn, so serials repeat."""

    def number(batch: tuple[list[str], Joined]) -> tuple[list[str], Joined, Chunked]:
        return *batch, vocabulary.table.number(batch[1].text)

    numbered = thread_map(number, _batches(track(records, "Indexing documents")), most=1)
    analysed = ((ids, joined, vocabulary.analyse(chunked)) for ids, joined, chunked in numbered)
    return thread_map(_pack, analysed, _MOST_THREADS)


def _batches(records: Iterable[Record]) -> Iterator[tuple[list[str], Joined]]:
    ids: list[str] = []
    fields: list[str] = []
    size = 0
    for name, title, text, _, _ in records:
        ids.append(name)
        fields += title, text
        size += len(title) + len(text)
        if len(ids) == BATCH_DOCUMENTS or size >= BATCH_CHARACTERS:
            yield ids, join_fields(fields)
            ids, fields, size = [], [], 0
    if ids:
        yield ids, join_fields(fields)


def _pack(batch: tuple[list[str], Joined, Analysed]) -> Batch:
    ids, joined, analysed = batch
    sequences = term_sequences(analysed, len(ids))
    return Batch.of(ids, sequences, analysed.serial_count, compress(joined))
