"""JSON lines, and files that are one JSON value."""

import re
from collections.abc import Iterator
from typing import Any

import orjson

from clir import limits
from clir.errors import InputError
from clir.formats.lines import Text, shown

_START = re.compile(r'(?:(?:```|//).*\s+)*+(\[\s*)?\{\s*["\'}]')


def is_json(text: Text) -> bool:
    return bool(_START.match(text.head)) or text.source.suffix in (".jsonl", ".ndjson")


def json_objects(text: Text, *, documents: bool = False) -> Iterator[tuple[int, dict[str, Any]]]:
    """The objects of a JSON lines file or of one array, each with its line or place."""
    if re.match(r"\[|\{[ \t]*[\r\n]", text.head):
        whole = json_value(text)
        for place, value in enumerate(whole if isinstance(whole, list) else [whole], 1):
            if not isinstance(value, dict):
                raise text.error(f"item {place} is not a JSON object")
            yield place, value
        return
    loads = orjson.loads
    for first, lines in text.byte_batches():
        if documents:  # only a batch's first line can be long, and parsing takes 12 times its size
            limits.check_document(len(lines[0]), text.name, first)
        for number, line in enumerate(lines, first):
            try:
                value = loads(line)
            except orjson.JSONDecodeError:
                clean = text.decode(line, number).strip()
                if not clean or clean.startswith(("```", "//")):
                    continue
                value = _parse(clean.removesuffix(","), text, number)
            if type(value) is not dict:
                raise text.error("expected a JSON object", number)
            yield number, value


def json_value(text: Text) -> Any:
    return _parse(text.read(), text, 1)


def json_id(value: object, text: Text, line: int) -> str:
    if type(value) not in (str, int):
        raise text.error(f"an id must be a string or a whole number, not {shown(value)}", line)
    return str(value).strip()


def json_text(value: object, text: Text, line: int) -> str:
    """A field's text. Null is empty, and a list is its paragraphs."""
    parts = value if isinstance(value, list) else [value]
    if any(isinstance(part, list | dict) for part in parts):
        raise text.error("expected text, found a nested JSON value", line)
    return "\n".join(str(part) for part in parts if part is not None)


def _parse(source: str, text: Text, line: int) -> Any:
    try:
        return orjson.loads(source)
    except orjson.JSONDecodeError as error:
        problem = f"is not valid JSON ({error.msg}, column {error.colno})"
        raise InputError(problem, text.name, line + error.lineno - 1) from None
