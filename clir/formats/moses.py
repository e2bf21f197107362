"""Moses' text tables, `source ||| target ||| scores`, and its escaping of special characters."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from clir.errors import InputError
from clir.formats.lines import read_lines
from clir.runtime.files import StrPath, write_whole

_ESCAPES = {
    "&": "&amp;",
    "|": "&#124;",
    "<": "&lt;",
    ">": "&gt;",
    "'": "&apos;",
    '"': "&quot;",
    "[": "&#91;",
    "]": "&#93;",
}
_OLD_ESCAPES = {"&bar;": "|", "&bra;": "[", "&ket;": "]"}
_UNESCAPES = {entity: character for character, entity in _ESCAPES.items()} | _OLD_ESCAPES
_ENTITY = re.compile("|".join(_UNESCAPES))
_ESCAPE_TABLE = str.maketrans(_ESCAPES)
_WORD = re.compile(r"[^ \t]+")  # not str.split(): to Moses a no-break space is a letter


def escape(text: str) -> str:
    return text.translate(_ESCAPE_TABLE)


def unescape(text: str) -> str:
    return _ENTITY.sub(lambda entity: _UNESCAPES[entity[0]], text) if "&" in text else text


class Row(NamedTuple):
    """A line of a phrase table or a reordering table. Words are unescaped; scores are not logs."""

    source: list[str]
    target: list[str]
    scores: list[float]
    line: int


def read_rows(path: StrPath, encoding: str = "utf-8") -> Iterator[Row]:
    """Every row has as many scores as the first. Fields after the scores are ignored."""
    width = 0
    for number, line in read_lines(path, encoding):
        fields = line.split("|||", 3)
        if len(fields) < 3:
            if line.strip():
                raise InputError("expected 'source ||| target ||| scores'", path, number)
            continue
        try:
            scores = list(map(float, fields[2].split()))
        except ValueError:
            scores = []
        if not scores or min(scores) < 0 or not math.isfinite(sum(scores)):
            raise InputError("the third field must hold probabilities", path, number)
        if len(scores) != (width := width or len(scores)):
            problem = f"expected {width} scores as on the first line, found {len(scores)}"
            raise InputError(problem, path, number)
        source, target = _WORD.findall(unescape(fields[0])), _WORD.findall(unescape(fields[1]))
        if source:
            yield Row(source, target, scores, number)


def write_rows(path: StrPath, rows: Iterable[tuple[str, str, Sequence[float]]]) -> None:
    """Write phrases that are already escaped, with their scores."""
    with write_whole(path) as file:
        file.writelines(
            f"{source} ||| {target} ||| {' '.join([f'{score:.7g}' for score in scores])}\n"
            for source, target, scores in rows
        )
