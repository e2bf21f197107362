"""A row whose settings are lists stands for every combination of their values."""

from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import PurePath
from typing import Any, NamedTuple

from clir.names import is_url, without_secrets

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
        for each in value:
            is_literal = isinstance(each, list) and key not in _LISTS
            for found, choices in [Point(each)] if is_literal else _points(each, key):
                yield Point(found, (f"{key}={_shown(each)}", *choices))


def _product(parts: list[tuple[Any, str]]) -> Iterator[Point]:
    """Lazily, so that a sweep of billions is refused at once."""
    if not parts:
        yield Point([])
        return
    for first in _points(*parts[0]):
        for rest in _product(parts[1:]):
            yield Point([first.value, *rest.value], first.choices + rest.choices)


def _shown(value: Any) -> str:
    match value:
        case list():
            return "+".join(map(_shown, value)) or "none"
        case dict():
            fixed = (each for each in value.values() if not isinstance(each, list))
            return " ".join(map(_shown, fixed))
        case bool():
            return str(value).lower()
        case str() if "://" in value:
            return without_secrets(value) if is_url(value) else "service"
        case str():
            return PurePath(value).name.removesuffix(".toml")
    return str(value)
