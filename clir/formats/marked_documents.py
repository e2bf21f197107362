"""Collections in markup: TREC SGML and trecweb, CLEF eHealth records, PubMed, WARC and pages."""

import re
from collections.abc import Callable, Iterator
from typing import TypeVar
from urllib.parse import quote

from clir import limits
from clir.errors import InputError
from clir.formats.html import declared_encoding, html_to_text, sgml_to_text, unescape_entities
from clir.formats.lines import Text
from clir.formats.records import Record
from clir.formats.xml import text_of, xml_records

T = TypeVar("T")

_DOC = re.compile(r"<(/?)DOC(\s[^<>]*+)?>")
_DOCNO = re.compile(r"<DOCNO>([^<]*+)(?:</DOCNO>)?", re.IGNORECASE)
_BOOKKEEPING = re.compile(r"<(DOCID|DOCOLDNO|FILEID)>[^<]*+</\1>", re.IGNORECASE)
_HEADLINE = re.compile(r"<(TITLE|HEADLINE|HEAD|HL|TI)>(.*?)(</\1>|\Z)", re.IGNORECASE | re.DOTALL)
_CLEF_MARK = re.compile(r"^#(?:(EOR)[ \t]*$|UID:(.*))", re.MULTILINE)


def trec_records(text: Text) -> Iterator[Record]:
    # Pages inside an upper-case file may have a <doc> of their own.
    marks = _DOC if _DOC.search(text.head) else re.compile(_DOC.pattern, re.IGNORECASE)
    for line, attributes, body in _between(text, marks, "<DOC>", "</DOC>"):
        if match := _DOCNO.search(body):
            id, body = unescape_entities(match[1]), body[: match.start()] + body[match.end() :]
        elif match := re.search(r"\bid\s*=\s*[\"']([^\"']*)", attributes):
            id = match[1]
        else:
            raise text.error("the document has no <DOCNO>", line)
        yield Record(id, *_placed(_trec_fields, body, text, line), text.name, line)


def clef_records(text: Text) -> Iterator[Record]:
    for line, id, body in _between(text, _CLEF_MARK, "#UID:", "#EOR"):
        _, found, content = body.partition("\n#CONTENT:")
        if not found:
            raise text.error("the record has no #CONTENT: line", line)
        yield Record(id, *_placed(html_to_text, content, text, line), text.name, line)


def pubmed_records(text: Text) -> Iterator[Record]:
    for article in xml_records(text, "PubmedArticle", "PubmedBookArticle"):
        pmid = article.find("*/PMID")
        version = "1" if pmid is None else pmid.get("Version", "1")
        id = text_of(pmid) + ("" if version == "1" else f".{version}")
        titles = ("ArticleTitle", "VernacularTitle", "BookTitle")
        title = next(filter(None, (text_of(article.find(f".//{tag}")) for tag in titles)), "")
        abstract = "\n".join(map(text_of, article.iterfind(".//Abstract/AbstractText")))
        yield Record(id, title, abstract, text.name, article.sourceline)


def warc_records(text: Text, seen: set[str]) -> Iterator[Record]:
    """A page that was captured several times is taken from its first capture."""
    from clir.formats.warc import read_captures

    for capture in read_captures(text):
        if capture.id not in seen:
            seen.add(capture.id)
            page = _placed(capture.page, text.encoding, text, capture.number)
            yield Record(capture.id, *page, text.name, capture.number)


def page_record(text: Text, is_html: bool) -> Record:
    """A file that is one document. Its id is its path in the folder, with spaces as `%20`."""
    if is_html and text.is_utf8 and (declared := declared_encoding(text.start)):
        text.encoding = declared
    lines, size = [], 0
    for _, batch in text.batches():
        lines.append("\n".join(batch))
        size += len(lines[-1])
        limits.check_document(size, text.name, None)
    content = "\n".join(lines)
    page = _placed(html_to_text, content, text, 1) if is_html else ("", content.strip())
    name = text.source.plain_name
    id = re.sub(r"\s", lambda space: quote(space[0]), str(name) if text.source.inner else name.name)
    return Record(id, *page, text.name, 1)


def _trec_fields(body: str) -> tuple[str, str]:
    _, is_web, page = body.partition("</DOCHDR>")
    if is_web:
        return html_to_text(page)
    if re.search(r"<html\b", body, re.IGNORECASE):
        return html_to_text(_BOOKKEEPING.sub("", body))
    body, title = _BOOKKEEPING.sub("", body), ""
    if (match := _HEADLINE.search(body)) and match[3]:
        title, body = match[2], f"{body[: match.start()]}\n{body[match.end() :]}"
    return " ".join(sgml_to_text(title).split()), sgml_to_text(body)


def _placed(parse: Callable[[str], T], argument: str, text: Text, line: int) -> T:
    try:
        return parse(argument)
    except InputError as error:
        raise text.error(error.problem, line) from None


def _between(
    text: Text, marks: re.Pattern[str], opening: str, closing: str
) -> Iterator[tuple[int, str, str]]:
    """Each record's line, the rest of its opening mark, and its body.

    In `marks`, group 1 is set by a closing mark and group 2 is the rest of an opening one.
    """
    opened: tuple[int, str] | None = None
    pieces: list[str] = []
    size = 0
    for line, lines in text.batches():
        block, place = "\n".join(lines) + "\n", 0
        for mark in marks.finditer(block):
            line += block.count("\n", place, mark.start())
            if mark[1] and opened:
                yield *opened, "".join([*pieces, block[place : mark.start()]])
                opened = None
            elif mark[1]:
                raise text.error(f"{closing} with no {opening} before it", line)
            elif opened:
                raise text.error(f"{opening} with no {closing} after it", opened[0])
            else:
                opened, pieces, size = (line, mark[2] or ""), [], 0
            line, place = line + mark[0].count("\n"), mark.end()
        if opened:
            pieces.append(block[place:])
            size += len(block) - place
            limits.check_document(size, text.name, opened[0])
    if opened:
        raise text.error(f"{opening} with no {closing} after it; is the file cut short?", opened[0])
