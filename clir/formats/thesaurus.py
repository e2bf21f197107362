"""Thesauri: UMLS `MRCONSO.RRF`, OBO, and tables of concept and term."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import chain
from typing import NamedTuple

from clir.errors import InputError
from clir.formats.languages import KNOWN, language_code
from clir.formats.lines import Text, open_text, shown
from clir.formats.sheet import Sheet, find_column, is_keyed_header
from clir.formats.sources import all_sources
from clir.runtime.files import StrPath

CUI, LAT, STR, SUPPRESS, RRF_COLUMNS = 0, 1, 14, 16, 18

_CONCEPTS = ("concept", "conceptid", "cui", "id", "code")
_TERMS = ("term", "text", "str", "name", "label", "synonym")
_LANGUAGES = ("language", "lang", "lat")
_SYNONYM = re.compile(r'"((?:[^"\\]|\\.)*+)"\s*(\w*)')
_OBO_VALUE = re.compile(r"(?:[^!\\]|\\.)*+")


class Term(NamedTuple):
    concept: str
    language: str  # ISO 639-1
    text: str


def read_thesaurus(path: StrPath, encoding: str = "utf-8") -> Iterator[Term]:
    """The names and exact synonyms of each concept. They are English unless the file says."""
    found = False
    for source in all_sources([path]):
        if source.inner and ".RRF" in source.inner and "MRCONSO" not in source.inner:
            continue  # the rest of a UMLS release
        with open_text(source, encoding) as text:
            for term in _terms(text):
                found = True
                yield term
    if not found:
        raise InputError("holds no terms", path)


def _terms(text: Text) -> Iterator[Term]:
    if re.search(r"^(format-version:|\[Term\])", text.head, re.MULTILINE):
        return _obo_terms(text)
    if re.match(r"\w+\|[A-Z]{3}\|[PS]\|", text.head, re.IGNORECASE):
        return _umls_terms(text)
    return _sheet_terms(text)


def _umls_terms(text: Text) -> Iterator[Term]:
    code = cache(language_code)
    for number, line in text.lines():
        cells = line.split("|")
        if len(cells) in (RRF_COLUMNS, RRF_COLUMNS + 1):
            if cells[SUPPRESS] == "N":
                yield Term(cells[CUI], code(cells[LAT]), cells[STR])
        elif line.strip():
            raise text.error(f"expected the {RRF_COLUMNS} columns of MRCONSO.RRF", number)


def _obo_terms(text: Text) -> Iterator[Term]:
    start, concept, names, wanted = 0, "", list[str](), False
    for number, line in chain(text.lines(), [(0, "[End]")]):
        tag, _, value = line.strip().partition(":")
        if tag.startswith("["):
            if wanted and not concept:
                raise text.error("the term has no id", start)
            if wanted:
                yield from (Term(concept, "en", name) for name in dict.fromkeys(names) if name)
            start, concept, names, wanted = number, "", [], tag == "[Term]"
        elif tag == "id":
            concept = _obo_value(value)
        elif tag == "name":
            names.append(_obo_value(value))
        elif tag == "is_obsolete" and _obo_value(value) == "true":
            wanted = False
        elif tag in ("synonym", "exact_synonym"):
            if not (match := _SYNONYM.match(value.strip())):
                raise text.error("a synonym must be in double quotes", number)
            if match[2] not in ("BROAD", "NARROW", "RELATED"):
                names.append(_unescaped(match[1]))


def _obo_value(value: str) -> str:
    """Without the comment after `!` or the trailing `{key="value"}`."""
    bare = _OBO_VALUE.findall(value)[0].strip()
    return _unescaped(re.sub(r"\s\{[^{}=]*+=[^{}]*+\}$", "", bare))


def _unescaped(text: str) -> str:
    return re.sub(r"\\(.)", lambda match: " " if match[1] in "ntW" else match[1], text).strip()


def _sheet_terms(text: Text) -> Iterator[Term]:
    sheet = Sheet(text, lambda keys: is_keyed_header(keys, _CONCEPTS, _TERMS))
    sheet.refuse_unknown_header("concept, term and language")
    concept, language, terms = _sheet_columns(sheet)
    for line, cells in sheet.rows():
        if sheet.header:
            cells = sheet.fitted(cells, line, terms)
        if len(cells) <= max(concept, language or 0, 1) or not cells[concept].strip():
            raise text.error(f"expected a concept, a tab and a term, not {shown(cells[0])}", line)
        if not sheet.header and " " in cells[concept].strip():
            problem = f"{shown(cells[concept])} is no concept id; put the id first, or add a header"
            raise text.error(problem, line)
        default = "en" if language is None else language_code(cells[language]) or "en"
        further = {column: "" for column in range(1, len(cells)) if column != language}
        for column, code in (terms or further).items():
            if name := cells[column].strip():
                yield Term(cells[concept].strip(), code or default, name)


def _sheet_columns(sheet: Sheet) -> tuple[int, int | None, dict[int, str]]:
    """The concept's column, the language's, and each column of terms with its own language."""
    if not (header := sheet.header):
        rows = sheet.sample
        coded = (c for c in (1, 2) if all(len(r) > 2 and r[c].lower() in KNOWN for r in rows))
        return 0, next(coded, None), {}
    concept, language = find_column(header, _CONCEPTS) or 0, find_column(header, _LANGUAGES)
    others = {c: key for c, key in enumerate(header) if key and c not in (concept, language)}
    terms = {c: KNOWN.get(key, "") for c, key in others.items() if key in _TERMS or key in KNOWN}
    if not terms and len(others) != 1:
        raise sheet.text.error(f"found no column of terms; call it one of {', '.join(_TERMS)}")
    return concept, language, terms or dict.fromkeys(others, "")
