"""The fields of a topic, and the topic files that give them by name: JSON and tables."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from clir.formats.delimited import TAB
from clir.formats.json_values import json_id, json_objects, json_text
from clir.formats.languages import KNOWN, language_code
from clir.formats.lines import Text, shown
from clir.formats.sheet import Sheet, field_key, find_column, is_keyed_header

IDS = (
    "id",
    "qid",
    "queryid",
    "topicid",
    "num",
    "number",
    "identifier",
    "topicnumber",
    "topicno",
    "nr",
    "no",
)
_LANGUAGES = ("lang", "language")
_ALIASES = {
    **dict.fromkeys(("query", "text", "topictitle", "querytext", "keywords"), "title"),
    **dict.fromkeys(("description", "topicdescription", "question"), "desc"),
    **dict.fromkeys(("narrative", "topicnarrative"), "narr"),
}
TEXTS = ("title", "desc", "narr", *_ALIASES)


class Entry(NamedTuple):
    """A topic in one language, which is empty if the file does not name it."""

    id: str
    line: int
    fields: dict[str, str]
    language: str = ""
    origin: str = ""  # in HC4 and NeuCLIR: the original, a human translation or an MT system


def field_name(name: str) -> str:
    key = field_key(name)
    return _ALIASES.get(key, key)


def entries(pairs: list[tuple[str, str]], text: Text, line: int) -> Iterator[Entry]:
    """Sort named values into the id and the fields of each language."""
    keys = [field_key(name) for name, _ in pairs]
    id = find_column(keys, (*IDS, "topic"))
    if id is None:
        raise text.error(f"the topic has no id among its fields {shown(', '.join(keys))}", line)
    stated = find_column(keys, (*_LANGUAGES, "xmllang"))
    default = "" if stated is None else language_code(pairs[stated][1])
    languages: dict[str, dict[str, list[str]]] = {}
    for place, (name, value) in enumerate(pairs):
        if place not in (id, stated) and keys[place]:
            language, field = _language_and_field(name)
            languages.setdefault(language or default, {}).setdefault(field, []).append(value)
    for language, named in (languages or {default: {}}).items():
        fields = {key: " ".join(values) for key, values in named.items()}
        # An alias such as `text` also fills `title`, unless the topic has a title of its own.
        for key in list(fields):
            fields.setdefault(field_name(key), fields[key])
        yield Entry(pairs[id][1], line, fields, language)


def _language_and_field(name: str) -> tuple[str, str]:
    """`de` is the title in German; `DE-desc` and `desc_de` are the description."""
    words = re.split(r"[-_ ]", name.strip().lower())
    for code, rest in ((words[0], words[1:]), (words[-1], words[:-1])):
        if code in KNOWN and (field := field_key("".join(rest)) or "title") in TEXTS:
            return KNOWN[code], field
    return "", field_key(name)


def json_entries(text: Text) -> Iterator[Entry]:
    def scalars(row: dict[str, Any], line: int) -> list[tuple[str, str]]:
        return [
            (key, (json_id if field_key(key) in IDS else json_text)(value, text, line))
            for key, value in row.items()
            if not isinstance(value, list | dict)
        ]

    for line, row in json_objects(text):
        versions = row.get("topics")
        if not (isinstance(versions, list) and all(isinstance(v, dict) for v in versions)):
            versions = [{}]
        for version in versions:
            for entry in entries(scalars(row | version, line), text, line):
                yield entry._replace(origin=json_text(version.get("source"), text, line))


def sheet_entries(text: Text) -> Iterator[Entry]:
    sheet = Sheet(text, lambda keys: is_keyed_header(keys, (*IDS, "topic"), (*TEXTS, *KNOWN)))
    sheet.refuse_unknown_header("id and text")
    if sheet.header:
        names = list(sheet.names)
        texts = [c for c, n in enumerate(names) if _language_and_field(n)[1] in TEXTS]
        filled = [c for c, key in enumerate(sheet.header) if key]
        if not texts and len(filled) == 2:
            id = find_column(sheet.header, (*IDS, "topic"))
            texts = [c for c in filled if c != id]
            names[texts[0]] = "title"
        # Extra cells are joined to the text only if there is one text column.
        spills = texts if len(texts) == 1 else []
        for line, cells in sheet.rows():
            pairs = list(zip(names, sheet.fitted(cells, line, spills), strict=False))
            yield from entries(pairs, text, line)
        return
    if len(sheet.sample) > 1 and all(sum(map(bool, row)) > 2 for row in sheet.sample):
        problem = "has more than two columns; add a header that names them, such as id, title, desc"
        raise text.error(problem, sheet.first_line)
    glue = " " if sheet.separator == TAB else f"{sheet.separator} "
    for line, cells in sheet.rows():
        if len(cells) < 2:
            raise text.error(f"expected an id, a tab and a query, not {shown(cells[0])}", line)
        yield Entry(cells[0], line, {"title": glue.join(filter(None, cells[1:]))})
