"""Documents that a program holds: a data frame, dicts of fields, or a dict by id."""

import os
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import Any

from clir.errors import InputError
from clir.formats.documents import read_documents
from clir.formats.in_memory import id_of, is_frame
from clir.formats.records import IDS, TEXTS, TITLES, Record, checked
from clir.formats.sheet import field_key, find_column
from clir.formats.sources import listed
from clir.runtime.files import StrPath

_NAME = "the documents"


def documents_of(given: Any, encoding: str = "utf-8") -> tuple[list[StrPath], Iterator[Record]]:
    """The files that are named, if any, and the documents. Those in memory count from 1."""
    if is_frame(given):
        columns = list(map(str, given.columns))
        cells = given.itertuples(index=False, name=None)
        rows: Iterable[Any] = (dict(zip(columns, row, strict=True)) for row in cells)
    elif isinstance(given, Mapping):
        rows = (
            {**(each if isinstance(each, Mapping) else {"text": each}), "id": id}
            for id, each in given.items()
        )
    else:
        items = iter([given] if isinstance(given, str | os.PathLike) else given)
        first = next(items, None)
        rows = [] if first is None else chain([first], items)
        if not isinstance(first, Mapping):
            paths = listed(rows)
            return paths, read_documents(paths, encoding)
    return [], checked(_records(rows))


def _records(rows: Iterable[Mapping[str, Any]]) -> Iterator[Record]:
    layout = None
    for number, row in enumerate(rows, 1):
        try:
            if (keys := list(row)) != layout:
                layout, (id, titles, texts) = keys, _fields(keys)
            yield Record(id_of(row[id]), _text(row, titles), _text(row, texts), _NAME, number)
        except InputError as error:
            raise InputError(error.problem, _NAME, number) from None


def _fields(keys: list[str]) -> tuple[str, list[str], list[str]]:
    names = [field_key(str(key)) for key in keys]
    # PyTerrier's frames hold its own row number as `docid`, beside `docno`.
    id = find_column(names, ("docno", *IDS))
    titles, texts = (
        [keys[names.index(n)] for n in known if n in names] for known in (TITLES, TEXTS)
    )
    if id is None or not (titles or texts):
        found = ", ".join(map(str, keys))
        raise InputError(f"expected the fields docno, text and perhaps title, not {found}")
    return keys[id], titles, texts


def _text(row: Mapping[str, Any], keys: list[str]) -> str:
    """pandas marks a missing value as None, NaN or NA."""
    parts = []
    for key in keys:
        if isinstance(value := row[key], str):
            parts.append(value.encode(errors="replace").decode())
        elif str(value) not in ("None", "nan", "<NA>"):
            raise InputError(f"the {key} is {value!r:.40}, not text")
    return "\n".join(dict.fromkeys(filter(None, parts)))
