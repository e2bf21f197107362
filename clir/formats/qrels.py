"""Relevance judgments."""

from clir.files import StrPath
from clir.formats.lines import read_lines

Qrels = dict[str, dict[str, int]]


def read_qrels(path: StrPath, encoding: str = "utf-8") -> Qrels:
    qrels: Qrels = {}
    for _, line in read_lines(path, encoding):
        if cells := line.split():
            qrels.setdefault(cells[0], {})[cells[-2]] = int(cells[-1])
    return qrels
