"""The title and visible text of HTML."""

import codecs
import re
from html import unescape
from typing import Any, NamedTuple

from lxml import etree

from clir import limits
from clir.errors import InputError

_HIDDEN = frozenset({"script", "style", "template", "svg", "iframe", "noframes", "noembed"})
# Any other tag, known or not, ends a word.
INLINE = frozenset(
    [
        "a",
        "abbr",
        "b",
        "bdi",
        "big",
        "cite",
        "code",
        "em",
        "font",
        "i",
        "ins",
        "mark",
        "s",
        "small",
        "span",
        "strong",
        "sub",
        "sup",
        "tt",
        "u",
        "wbr",
    ]
)
_META_CHARSET = re.compile(rb"<meta[^<>]{0,200}?charset\s*=\s*[\"']?([-\w]+)", re.IGNORECASE)
_NOT_A_TAG = re.compile(r"<(?!!--|[/!?]?[A-Za-z][^<>]*+>)")
_ENTITY = re.compile(r"&(\w{2,31}|#\d{1,7}|#[xX][0-9a-fA-F]{1,6});")


class Page(NamedTuple):
    title: str
    text: str  # a line for each paragraph


def html_to_text(markup: str) -> Page:
    """Strip tags, comments, scripts and styles. Broken markup is read as a browser would."""
    if not markup.strip():
        return Page("", "")
    parser = etree.HTMLParser(target=_Collector(), encoding="utf-8", huge_tree=True)
    return etree.fromstring(markup.encode(errors="replace"), parser)


def sgml_to_text(markup: str) -> str:
    """Likewise for newswire SGML, in which a `<` that starts no tag is text."""
    if "<" not in markup and "&" not in markup:
        return markup.strip()
    return "\n".join(filter(None, html_to_text(_NOT_A_TAG.sub("&lt;", unwrap_cdata(markup)))))


def unwrap_cdata(markup: str) -> str:
    def escaped(match: re.Match[str]) -> str:
        return match[1].replace("&", "&amp;").replace("<", "&lt;")

    return re.sub(r"<!\[CDATA\[(.*?)(?:\]\]>|\Z)", escaped, markup, flags=re.DOTALL)


def unescape_entities(text: str) -> str:
    """Replace only entities that end in a semicolon, so that `cold&notes` stays as it is."""
    return _ENTITY.sub(lambda match: unescape(match[0]), text)


def declared_encoding(page: bytes, content_type: str = "") -> str | None:
    """What the page's byte order mark, HTTP header or `meta` tag says, in that order."""
    if page.startswith(codecs.BOM_UTF8):
        return "utf-8-sig"
    if page.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    header = re.findall(r"charset\s*=\s*[\"']?([-\w]+)", content_type, re.IGNORECASE)
    meta = [label.decode() for label in _META_CHARSET.findall(page[:4096])]
    for label in header + meta:
        try:
            # As browsers do, ignore an encoding that is not compatible with ASCII.
            if b"<a+b\\x41>\xff".decode(label, "ignore").startswith("<a+b\\x41>"):
                name = codecs.lookup(label).name
                return "cp1252" if name in ("ascii", "iso8859-1") else name
        except (LookupError, ValueError):
            continue
    return None


class _Collector:
    """An lxml parser target. It builds no tree, so memory follows the text and not the markup."""

    def __init__(self) -> None:
        self.title: list[str] = []
        self.body: list[str] = []
        self.outputs = [self.body]  # where the text of each open element goes

    def start(self, tag: str, attributes: Any) -> None:
        output = self.outputs[-1]
        if tag not in INLINE:
            output.append("\0")
        if tag in _HIDDEN:
            output = []
        elif tag == "title" and output is self.body and not self.title:
            output = self.title
        self.outputs.append(output)
        if len(self.outputs) > limits.NESTING + 1:
            raise InputError(f"the markup is nested deeper than the limit of {limits.NESTING:,}")

    def end(self, tag: str) -> None:
        if len(self.outputs) > 1:
            self.outputs.pop()
        if tag not in INLINE:
            self.outputs[-1].append("\0")

    def data(self, text: str) -> None:
        self.outputs[-1].append(text)

    def close(self) -> Page:
        paragraphs = (" ".join(part.split()) for part in "".join(self.body).split("\0"))
        return Page(" ".join("".join(self.title).split()), "\n".join(filter(None, paragraphs)))
