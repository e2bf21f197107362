"""What runs and judgments share: rows of a topic, a document and a number."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from clir.formats.delimited import SPACES, TAB, Rows
from clir.formats.json_values import is_json, json_objects
from clir.formats.lines import Text, shown
from clir.formats.sheet import Sheet, field_key, find_column

N = TypeVar("N", int, float)
# A row: its line, topic, document and value.
Scored = Iterator[tuple[int, str, str, str]]

_TOPICS = ("queryid", "qid", "topicid", "topic", "query")
_DOCUMENTS = ("corpusid", "docid", "docno", "documentid", "document", "doc", "pid")
_VALUES = ("relevance", "rel", "grade", "label", "judgment", "judgement", "score", "sim")


def scored_rows(text: Text, positional: Callable[[Sheet, Rows], Scored]) -> Scored:
    """The rows of JSON or of a table with a header; without one, `positional` picks the columns."""
    if is_json(text):
        return _json_rows(text)
    sheet = Sheet(text, lambda keys: bool(_columns(keys)), spaces=True)
    if sheet.header:
        return _named_rows(sheet, sheet.header)
    return positional(sheet, _plain_rows(sheet))


def gather(
    rows: Scored, parse: Callable[[str], N], kind: str, text: Text, into: dict[str, dict[str, N]]
) -> None:
    """Add the rows by topic and document. `parse` raises ValueError if a value is not `kind`."""
    current = None
    values: dict[str, N] = {}
    for line, topic, document, value in rows:
        if topic != current:
            current, values = topic, into.setdefault(topic, {})
        if document in values:
            raise text.error(f"document {shown(document)} is twice in topic {shown(topic)}", line)
        try:
            number = values[document] = parse(value)
            if number != number or "_" in value:  # NaN has no rank; only Python reads 1_0
                raise ValueError
        except ValueError:
            raise text.error(f"{shown(value)} is not {kind}", line) from None


def _columns(keys: Sequence[str]) -> list[int]:
    columns = [find_column(keys, names) for names in (_TOPICS, _DOCUMENTS, _VALUES)]
    return [] if None in columns else [column or 0 for column in columns]


def _plain_rows(sheet: Sheet) -> Rows:
    """Rows without blank lines and comments."""
    if sheet.separator == SPACES:
        for line, content in sheet.lines:
            if (cells := content.split()) and not (
                cells[0][0] == "#" and _is_comment(cells, sheet, line)
            ):
                yield line, cells
        return
    for line, cells in sheet.rows():
        while not cells[-1].strip():
            cells.pop()
        if not _is_comment(cells, sheet, line):
            yield line, [_word(cell, sheet.text, line) for cell in cells[:6]]


def _is_comment(cells: list[str], sheet: Sheet, line: int) -> bool:
    if re.fullmatch(r"#(N/A|[A-Z/0]+[!?])", cells[0]):
        raise sheet.text.error(f"{cells[0]} is a spreadsheet's error, not a topic id", line)
    return cells[0].startswith("#")


def _word(cell: Any, text: Text, line: int) -> str:
    if type(cell) not in (str, int, float) or len(words := str(cell).split()) != 1:
        found = shown(cell) if isinstance(cell, str) else "another kind of value"
        raise text.error(f"expected an id or a number, found {found}", line)
    return words[0]


def _named_rows(sheet: Sheet, header: list[str]) -> Scored:
    columns = _columns(header)
    for line, cells in sheet.rows():
        if sheet.separator == TAB and len(cells) == 1:
            cells = cells[0].split()
        cells = sheet.fitted(cells, line, ())
        yield _row([cells[column] for column in columns], sheet.text, line)


def _json_rows(text: Text) -> Scored:
    """BEIR's `{topic: {document: value}}`, or one object for each row."""
    for line, row in json_objects(text):
        if all(isinstance(values, dict) for values in row.values()):
            for topic, values in row.items():
                yield from (_row([topic, *item], text, line) for item in values.items())
        elif columns := _columns([field_key(key) for key in row]):
            cells = list(row.values())
            yield _row([cells[column] for column in columns], text, line)
        else:
            raise text.error(
                "expected {topic: {document: score}}, or query_id, doc_id, score", line
            )


def _row(cells: list[Any], text: Text, line: int) -> tuple[int, str, str, str]:
    topic, document, value = cells
    return line, _word(topic, text, line), _word(document, text, line), _word(value, text, line)
