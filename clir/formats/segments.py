"""Translated segments in markup: TMX translation memories and WMT's `.sgm` files."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from lxml import etree

from clir.formats.html import unescape_entities
from clir.formats.languages import language_code
from clir.formats.lines import Text
from clir.formats.xml import first_tag, text_of, xml_records

_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
# These hold the formatting codes of the original file, not its text.
_TMX_CODES = [f"{{*}}{tag}" for tag in ("bpt", "ept", "it", "ph", "ut")]
_SGM = re.compile(r"<(doc|seg)\b([^<>]*+)>|(</seg>)", re.IGNORECASE)


class Segment(NamedTuple):
    key: tuple[str, str]  # document id and segment id
    text: str


def is_sgm(text: Text) -> bool:
    return first_tag(text) in ("srcset", "refset", "tstset", "mteval")


def sgm_segments(text: Text) -> Iterator[Segment]:
    """These files are rarely well-formed: a bare `&` or `<` in a segment is text."""
    content = text.read()
    document, opened = "", None
    for tag in _SGM.finditer(content):
        if tag[3] and opened:
            words = unescape_entities(content[opened.end() : tag.start()]).split()
            yield Segment((document, _attribute(opened[2], "id")), " ".join(words))
            opened = None
        elif opened:
            break
        elif tag[1] and tag[1].lower() == "doc":
            document = _attribute(tag[2], "docid")
        elif tag[1]:
            opened = tag
    if opened:
        line = content.count("\n", 0, opened.start()) + 1
        raise text.error("<seg> with no </seg> after it", line)


def tmx_rows(text: Text, source: str, target: str) -> Iterator[list[str]]:
    """For each unit, its source text and then its translations. A missing side is empty."""
    languages: set[str] = set()
    for unit in xml_records(text, "tu"):
        sides: dict[str, list[str]] = {}
        for variant in unit.iterchildren("{*}tuv"):
            language = language_code(variant.get(_XML_LANG) or variant.get("lang") or "")
            sides.setdefault(language, []).append(_tmx_text(variant))
        languages.update(sides)
        yield [sides.get(source, [""])[0], *sides.get(target, [""])]
    if languages and not {source, target} <= languages:
        found = ", ".join(map(repr, sorted(languages)[:20]))
        raise text.error(f"has no {source}-{target} pairs; its languages are {found}")


def _tmx_text(variant: Any) -> str:
    segment = next(variant.iterchildren("{*}seg"), None)
    if segment is not None and len(segment):
        etree.strip_elements(segment, *_TMX_CODES, with_tail=False)
    return text_of(segment)


def _attribute(attributes: str, name: str) -> str:
    match = re.search(rf"""\b{name}\s*=\s*(?:"([^"]*)|'([^']*)|(\S*))""", attributes, re.IGNORECASE)
    return match[match.lastindex or 0] if match else ""
