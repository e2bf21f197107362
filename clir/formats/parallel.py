"""Parallel text."""

from collections.abc import Iterable, Iterator

from clir.files import StrPath, files_under
from clir.formats.lines import read_lines


def read_parallel(
    paths: Iterable[StrPath], source: str, target: str, encoding: str = "utf-8"
) -> Iterator[tuple[str, str]]:
    for file in (file for path in paths for file in files_under(path)):
        lines = (line for _, line in read_lines(file, encoding))
        if f".{target}" in file.suffixes:
            continue
        if f".{source}" in file.suffixes:
            other = read_lines(file.with_name(file.name.replace(f".{source}", f".{target}")))
            lines = (f"{a}\t{b}" for a, (_, b) in zip(lines, other, strict=True))
        for line in lines:
            cells = line.split("\t")
            if len(cells) > 1 and cells[0].strip() and cells[1].strip():
                yield cells[0], cells[1]


def read_references(
    path: StrPath, source: str, target: str, encoding: str = "utf-8"
) -> list[tuple[str, list[str]]]:
    return [(text, [other]) for text, other in read_parallel([path], source, target, encoding)]
