"""Moses' n-best lines: `sentence ||| text ||| Label= values ... ||| total [||| alignment]`."""

import math
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby

import numpy as np

from clir.errors import InputError
from clir.formats.lines import read_lines
from clir.formats.moses import escape, unescape
from clir.runtime.files import StrPath
from clir.translation import NO_SPANS, Hypothesis

# Moses counts it in the total but does not list it, since it is not tuned.
_UNLISTED = "UnknownWordPenalty"
_PLACE = re.compile(r"_\d+$")
_SPANS = re.compile(r"(\d{1,9})(?:-(\d{1,9}))?=(\d{1,9})(?:-(\d{1,9}))?")
# What -report-segmentation puts after each phrase.
_SEGMENT = re.compile(r"\|\d+-\d+\|")


def value_names(label: str, size: int) -> list[str]:
    """One name for each value of a feature: the label itself, or `label_0`, `label_1`..."""
    return [label] if size == 1 else [f"{label}_{place}" for place in range(size)]


def nbest_line(sentence: int, hypothesis: Hypothesis, alignment: bool = False) -> str:
    values = _template(hypothesis.feature_names).format(*(hypothesis.feature_values + 0.0).tolist())
    fields = [str(sentence), escape(hypothesis.text), values, f"{hypothesis.score:.4f}"]
    if alignment:
        rows = hypothesis.alignment.tolist()
        fields.append(" ".join(f"{_span(*row[:2])}={_span(*row[2:])}" for row in rows))
    return " ||| ".join(fields)


@lru_cache(64)
def _template(names: tuple[str, ...]) -> str:
    parts = []
    for label, places in groupby(range(len(names)), lambda place: _PLACE.sub("", names[place])):
        if not label.startswith(_UNLISTED):
            parts.append(label.replace("{", "{{").replace("}", "}}") + "=")
            parts += [f"{{{place}:.6g}}" for place in places]
    return " ".join(parts)


def _span(start: int, end: int) -> str:
    return str(start) if start == end else f"{start}-{end}"


def read_nbest(path: StrPath, encoding: str = "utf-8") -> Iterator[tuple[int, Hypothesis]]:
    """Each hypothesis with the number of its sentence, from 0. Text is unescaped."""
    for number, line in read_lines(path, encoding):
        if not line.strip():
            continue
        try:
            sentence, text, features, total, *rest = line.split("|||")
            names, values = _features(features)
            if int(sentence) < 0 or not math.isfinite(float(total) + sum(values)):
                raise ValueError(line)
        except ValueError:
            problem = "expected a Moses n-best line, 'number ||| text ||| features ||| score'"
            raise InputError(problem, path, number) from None
        text = " ".join(unescape(_SEGMENT.sub("", text)).split())
        spans = [(a, b or a, c, d or c) for a, b, c, d in _SPANS.findall("".join(rest[:1]))]
        alignment = np.array(spans, np.int32) if spans else NO_SPANS
        yield int(sentence), Hypothesis(text, float(total), names, np.array(values), alignment)


def _features(field: str) -> tuple[tuple[str, ...], list[float]]:
    """A label ends in `=` (in `:` before 2013) and owns the numbers up to the next."""
    labelled: dict[str, list[float]] = {}
    values = labelled["Score"] = []
    for item in field.split():
        if item[-1] in "=:":
            values = labelled.setdefault(item[:-1], [])
        else:
            values.append(float(item))
    names = [name for label, values in labelled.items() for name in value_names(label, len(values))]
    return tuple(names), [value for values in labelled.values() for value in values]
