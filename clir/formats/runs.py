"""Run files, and the one order of their documents: by score, then by id, both descending."""

import gzip
import json
import math
import os
import sys
from array import array
from collections.abc import Iterable, Iterator, Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from clir.errors import InputError
from clir.formats.delimited import Rows
from clir.formats.in_memory import Run, ranked, run_of
from clir.formats.lines import open_text, shown
from clir.formats.scored import Scored, gather, scored_rows
from clir.formats.sheet import Sheet
from clir.formats.sources import STDIN, all_sources
from clir.runtime.files import StrPath, fingerprint, is_stream, write_whole

Scores = Mapping[str, float]

SETTINGS_SUFFIX = ".settings.json"


def read_run(path: StrPath, encoding: str = "utf-8") -> Run:
    """The score of each document, by topic, in file order. The rank column means nothing."""
    run = Run()
    for source in all_sources([path]):
        if not (source.inner and source.name.endswith(SETTINGS_SUFFIX)):
            with open_text(source, encoding) as text:
                gather(scored_rows(text, _trec_rows), float, "a score", text, run)
    return run


def merges_in_float32(scores: Scores) -> bool:
    """Whether trec_eval 9, which reads scores as float32, would see ties that are not there."""
    values = list(scores.values())
    rounded = len(set(array("f", values)))
    return rounded < len(values) and rounded < len(set(values))


def write_run(
    path: StrPath,
    run: Any,
    tag: str = "clir",
    *,
    settings: Mapping[str, Any] | None = None,
    inputs: Iterable[StrPath] = (),
) -> None:
    """Write a TREC run that every trec_eval ranks alike; gzipped if so named; `-` is stdout.

    The settings, and the fingerprints of the inputs, go to `<path>.settings.json`.
    """
    blocks = _blocks(run_of(run), tag)
    if os.fspath(path) == STDIN:
        sys.stdout.flush()
        sys.stdout.buffer.writelines(blocks)
        return
    beside = Path(os.fspath(path) + SETTINGS_SUFFIX)
    sources = [{"name": Path(p).name, "fingerprint": fingerprint(p)} for p in inputs]
    with write_whole(path, binary=True) as file:
        packed = os.fspath(path).endswith(".gz")
        with gzip.GzipFile("", "wb", 6, file, mtime=0) if packed else nullcontext(file) as out:
            out.writelines(blocks)
        file.flush()
        # Remove the old settings first, so that they never stand beside the new run.
        beside.unlink(missing_ok=True)
    if (settings is not None or sources) and not is_stream(path):
        from importlib.metadata import version

        record = {"clir": version("clir-toolkit"), "settings": settings or {}, "inputs": sources}
        with write_whole(beside) as file:
            json.dump(record | {"run": fingerprint(path)}, file, indent=1, default=str)
            file.write("\n")


def _trec_rows(sheet: Sheet, rows: Rows) -> Scored:
    for line, cells in rows:
        # Words after the tag are ignored, but a space in an id would move the rank to the score.
        if len(cells) != 6 and (len(cells) < 6 or not cells[3].isdecimal()):
            hint = "; are these judgments?" if len(cells) == 4 else ""
            columns = "topic, Q0, document, rank, score, tag"
            problem = f"expected 6 columns ({columns}), found {len(cells)}{hint}"
            raise sheet.text.error(problem, line)
        yield line, cells[0], cells[2], cells[4]


def _blocks(run: Mapping[str, Scores], tag: str) -> Iterator[bytes]:
    for topic, scores in run.items():
        words = [tag, topic, *scores]
        if " ".join(words).split() != words:
            odd = next(word for word in words if word.split() != [word])
            raise InputError(f"a run cannot hold {shown(odd)} as an id or tag; use one word")
        ranking = ranked(scores)
        rounded = _as_float32([score for _, score in ranking])
        if not all(map(math.isfinite, rounded)):
            raise InputError(f"topic {shown(topic)} has a score that is not a finite number")
        lines = [
            f"{topic} Q0 {document} {rank} {score:.9g} {tag}\n"
            for rank, ((document, _), score) in enumerate(zip(ranking, rounded, strict=True), 1)
        ]
        yield "".join(lines).encode()


def _as_float32(scores: list[float]) -> Iterable[float]:
    """Round descending scores to float32, lowering any that rounding would turn into a tie."""
    rounded = array("f", scores)
    if len(set(rounded)) < len(set(scores)):
        import numpy as np

        for place in range(1, len(scores)):
            above = np.float32(rounded[place - 1])
            if scores[place] < scores[place - 1]:
                above = min(np.float32(rounded[place]), np.nextafter(above, np.float32(-np.inf)))
            rounded[place] = float(above)
    return rounded
