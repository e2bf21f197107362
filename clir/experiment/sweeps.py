"""A row whose settings are lists stands for every combination of their values."""

from collections.abc import Callable, Iterator, Mapping
from itertools import islice
from pathlib import PurePath
from typing import Any, NamedTuple

from clir.translate.names import parse_translator

MOST_COMBINATIONS = 1000
_NEVER_SWEPT = ("name", "expect", "choose", "run")
# The value of these keys is a list, so only a list of lists sweeps them.
_LISTS = ("without", "rankers")


class Point(NamedTuple):
    """A value without lists of alternatives, and the `key=value` of each choice that led to it."""

    value: Any
    choices: tuple[str, ...] = ()


def combinations(row: Mapping[str, Any]) -> list[Point]:
    fixed = {key: value for key, value in row.items() if key in _NEVER_SWEPT}
    swept = {key: value for key, value in row.items() if key not in fixed}
    points = list(islice(_points(swept, ""), MOST_COMBINATIONS + 1))
    if not 0 < len(points) <= MOST_COMBINATIONS:
        raise ValueError(f"a sweep must have from 1 to {MOST_COMBINATIONS:,} combinations")
    return [Point(fixed | value, choices) for value, choices in points]


def _points(value: Any, key: str) -> Iterator[Point]:
    if isinstance(value, dict):
        prefix = f"{value['name']}." if isinstance(value.get("name"), str) else ""
        prefix = prefix or ("" if key in ("", "neural") else f"{key}.")
        for parts, choices in _product([(each, prefix + name) for name, each in value.items()]):
            yield Point(dict(zip(value, parts, strict=True)), choices)
    elif not isinstance(value, list):
        yield Point(value)
    elif key in _LISTS and not (value and all(isinstance(each, list) for each in value)):
        yield from _product([(each, "") for each in value])
    else:
        for each, label in zip(value, _labels(value), strict=True):
            is_literal = isinstance(each, list) and key not in _LISTS
            for found, choices in [Point(each)] if is_literal else _points(each, key):
                yield Point(found, (f"{key}={label}", *choices))


def _product(parts: list[tuple[Any, str]]) -> Iterator[Point]:
    """Lazily, so that a sweep of billions is refused at once."""
    if not parts:
        yield Point([])
        return
    for first in _points(*parts[0]):
        for rest in _product(parts[1:]):
            yield Point([first.value, *rest.value], first.choices + rest.choices)


def _labels(values: list[Any]) -> list[str]:
    """Paths are cut to their last part, unless that makes two alike."""
    short = [
        _shown(each, lambda path: PurePath(path).name.removesuffix(".toml")) for each in values
    ]
    return short if len(set(short)) == len(short) else [_shown(each, str) for each in values]


def _shown(value: Any, shorten: Callable[[str], str]) -> str:
    """A text is read as a translator's name, so that an address loses its secrets."""
    match value:
        case list():
            return "+".join(_shown(each, shorten) for each in value) or "none"
        case dict():
            fixed = (each for each in value.values() if not isinstance(each, list))
            return " ".join(_shown(each, shorten) for each in fixed)
        case bool():
            return str(value).lower()
        case str():
            return str(parse_translator(value).relocated(shorten, shorten))
    return str(value)
