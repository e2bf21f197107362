"""Thesauri."""

from collections.abc import Iterator
from typing import NamedTuple

from clir.files import StrPath, files_under
from clir.formats.lines import read_lines


class Term(NamedTuple):
    concept: str
    language: str
    text: str


def read_thesaurus(path: StrPath, encoding: str = "utf-8") -> Iterator[Term]:
    for file in files_under(path):
        for _, line in read_lines(file, encoding):
            concept, _, text = line.partition("\t")
            if text:
                yield Term(concept, "en", text)
