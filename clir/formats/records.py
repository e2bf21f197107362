"""A document as a collection's file gives it, and the formats that hold one in each row."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from clir import limits
from clir.errors import InputError
from clir.formats.delimited import TAB
from clir.formats.json_values import json_id, json_objects, json_text
from clir.formats.lines import Text, shown
from clir.formats.sheet import Sheet, field_key, find_column, is_keyed_header

IDS = ("id", "docid", "docno", "documentid", "corpusid", "pid", "pmid", "corduid", "uid")
TITLES = ("title", "headline")
TEXTS = ("abstract", "text", "contents", "content", "body", "passage", "document")


class Record(NamedTuple):
    id: str
    title: str
    text: str
    path: str
    line: int


def is_document_header(keys: list[str]) -> bool:
    return is_keyed_header(keys, IDS, TITLES + TEXTS)


def json_records(text: Text) -> Iterator[Record]:
    name, new = text.name, tuple.__new__
    layout: tuple[str, ...] | None = None
    for line, row in json_objects(text, documents=True):
        # Field names are worked out again only when they differ from the row before.
        if (keys := tuple(row)) != layout:
            id_key, title_key, text_keys = _json_layout(keys, text, line, first=layout is None)
            layout, text_key = keys, text_keys[0] if len(text_keys) == 1 else None
        id, title, body = row[id_key], row.get(title_key, ""), row.get(text_key)  # type: ignore[arg-type]
        if not (type(id) is type(title) is type(body) is str):
            id, title = json_id(id, text, line), json_text(title, text, line)
            body = _joined([json_text(row[key], text, line) for key in text_keys])
        yield new(Record, (id, title, body, name, line))


def sheet_records(sheet: Sheet) -> Iterator[Record]:
    name, header = sheet.text.name, sheet.header
    if header is None:
        yield from _headerless_records(sheet)
        return
    id, title = find_column(header, IDS) or 0, find_column(header, TITLES)
    texts = [column for column, key in enumerate(header) if key in TEXTS]
    others = [column for column, key in enumerate(header) if key and column not in (id, title)]
    if not texts and len(others) > 1:
        raise sheet.text.error(_no_field("text", TEXTS, header))
    texts = texts or others
    for line, cells in sheet.rows():
        cells = sheet.fitted(cells, line, texts)
        heading = "" if title is None else cells[title].strip()
        yield Record(cells[id], heading, _joined([cells[c].strip() for c in texts]), name, line)


def checked(records: Iterator[Record]) -> Iterator[Record]:
    """The records with their ids trimmed, refusing an id that a run file could not hold."""
    surely_small = limits.DOCUMENT_BYTES // 8
    for record in records:
        id, title, text, path, line = record
        if " " in id or not id.isprintable() or not id:
            if len(words := id.split()) != 1 or not words[0].isprintable():
                problem = f"the id {shown(id)} holds white space or a control character"
                raise InputError(problem if words else "the document has no id", path, line)
            record = record._replace(id=words[0])
        if len(text) > surely_small or len(title) > surely_small:
            limits.check_document(len(title.encode()) + len(text.encode()), path, line)
        yield record


def _headerless_records(sheet: Sheet) -> Iterator[Record]:
    """`id, text`; `id, title, text`; or MS MARCO's `id, url, title, text`."""
    sheet.refuse_unknown_header("id, title and text")
    rows = [row for row in sheet.sample if len(row) > 1]
    title = 1 if all(len(row) > 2 for row in rows) and any(any(row[2:]) for row in rows) else 0
    if title and all(len(row) > 3 and row[1].startswith("http") for row in rows):
        title = 2
    glue = " " if sheet.separator == TAB else f"{sheet.separator} "
    for line, cells in sheet.rows():
        if len(cells) < 2:
            raise sheet.text.error(f"expected an id, a tab and text, not {shown(cells[0])}", line)
        titled = title if len(cells) > title + 1 else 0
        body = glue.join(filter(None, cells[titled + 1 :])).strip()
        yield Record(cells[0], cells[titled].strip() if titled else "", body, sheet.text.name, line)


def _json_layout(
    keys: tuple[str, ...], text: Text, line: int, first: bool
) -> tuple[str, str | None, list[str]]:
    names = [field_key(key) for key in keys]
    id, title = find_column(names, IDS), find_column(names, TITLES)
    if id is None:
        raise text.error(_no_field("id", IDS, keys), line)
    texts = [keys[names.index(name)] for name in TEXTS if name in names]
    unknown = len(keys) > 1 + (title is not None)
    if not texts and unknown and (first or title is None):
        raise text.error(_no_field("text", TEXTS, keys), line)
    return keys[id], None if title is None else keys[title], texts


def _joined(parts: list[str]) -> str:
    return parts[0] if len(parts) == 1 else "\n".join(dict.fromkeys(filter(None, parts)))


def _no_field(role: str, names: tuple[str, ...], found: Any) -> str:
    return f"found no {role} field among {shown(', '.join(found))}; use one of {', '.join(names)}"
