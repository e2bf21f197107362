"""Text for language models."""

from collections.abc import Iterable, Iterator

from clir.formats.documents import collection_files, structured_records
from clir.formats.lines import Text, open_text
from clir.formats.segments import is_sgm, sgm_segments
from clir.formats.sources import listed
from clir.runtime.files import StrPath


def read_text(paths: StrPath | Iterable[StrPath], encoding: str = "utf-8") -> Iterator[str]:
    """The lines of plain text, the segments of WMT files, the titles and texts of collections."""
    seen: set[str] = set()
    for path in listed(paths):
        for source in collection_files(path):
            with open_text(source, encoding) as text:
                yield from filter(str.strip, _passages(text, seen))


def _passages(text: Text, seen: set[str]) -> Iterator[str]:
    if is_sgm(text):
        yield from (segment.text for segment in sgm_segments(text))
    elif (records := structured_records(text, seen)) is not None:
        for record in records:
            yield record.title
            yield from record.text.split("\n\n")
    else:
        for _, lines in text.batches():
            yield from lines
