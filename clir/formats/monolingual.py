"""Text for language models."""

from collections.abc import Iterable, Iterator

from clir.files import StrPath, files_under
from clir.formats.documents import read_documents
from clir.formats.lines import read_lines


def read_text(paths: Iterable[StrPath], encoding: str = "utf-8") -> Iterator[str]:
    for file in (file for path in paths for file in files_under(path)):
        if ".jsonl" in file.suffixes:
            for record in read_documents([file], encoding):
                yield from filter(None, (record.title, record.text))
        else:
            yield from (line for _, line in read_lines(file, encoding) if line.strip())
