"""Document collections."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import orjson

from clir.files import StrPath, files_under
from clir.formats.lines import read_lines


class Record(NamedTuple):
    id: str
    title: str
    text: str
    path: str
    line: int


def read_documents(paths: Iterable[StrPath], encoding: str = "utf-8") -> Iterator[Record]:
    for path in paths:
        for file in map(str, files_under(path)):
            for number, line in read_lines(file, encoding):
                if line.startswith("{"):
                    row = orjson.loads(line)
                    name = str(row.get("id", row.get("_id")))
                    text = row.get("text", row.get("contents", ""))
                    yield Record(name, row.get("title", ""), text, file, number)
                elif line.strip():
                    name, _, text = line.partition("\t")
                    yield Record(name.strip(), "", text, file, number)
