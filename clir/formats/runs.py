"""Run files."""

from collections.abc import Iterable, Mapping
from typing import Any

from clir.files import StrPath, write_whole
from clir.formats.lines import read_lines

Run = dict[str, dict[str, float]]


def read_run(path: StrPath, encoding: str = "utf-8") -> Run:
    run: Run = {}
    for _, line in read_lines(path, encoding):
        if cells := line.split():
            run.setdefault(cells[0], {})[cells[2]] = float(cells[4])
    return run


def write_run(
    path: StrPath,
    run: Mapping[str, Mapping[str, float]],
    tag: str = "clir",
    *,
    settings: Mapping[str, Any] | None = None,
    inputs: Iterable[StrPath] = (),
) -> None:
    with write_whole(path) as out:
        for topic, scores in run.items():
            for rank, (document, score) in enumerate(scores.items(), 1):
                out.write(f"{topic} Q0 {document} {rank} {score:.9g} {tag}\n")
