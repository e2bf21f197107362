"""Document collections, each file recognised by its content."""

import re
from collections.abc import Iterable, Iterator

from clir.errors import InputError
from clir.formats import marked_documents as marked
from clir.formats.beir import QRELS_NAME, TOPICS_NAME
from clir.formats.delimited import CSV_SEPARATORS, TAB, split_line
from clir.formats.json_values import is_json
from clir.formats.lines import Text, open_text
from clir.formats.records import (
    IDS,
    TEXTS,
    TITLES,
    Record,
    checked,
    is_document_header,
    json_records,
    sheet_records,
)
from clir.formats.sheet import Sheet, field_key
from clir.formats.sources import OFFICE_SUFFIXES, Source, archive_kind, bundles, listed
from clir.formats.xml import first_tag
from clir.names import is_name
from clir.runtime.files import StrPath
from clir.runtime.progress import log

__all__ = ["Record", "collection_files", "read_documents", "structured_records"]

_HTML_SUFFIXES = (".html", ".htm", ".xhtml", ".shtml")
_SHEET_SUFFIXES = (".tsv", ".csv", ".tab")
_ASSET_SUFFIXES = {".css", ".js", ".map", ".svg", ".pdf", ".dtd", ".md5", *OFFICE_SUFFIXES}
_CORPUS = re.compile(r"(^|/)(corpus|collection|docs?|documents)\b", re.IGNORECASE)

# An id and a tab; not a label such as `Dose:`, nor the number or bullet of a list's item.
_KEYED_ROW = re.compile(r" *(?!(?:\(?\w{1,3}[.)]|\W) *\t)\S*[^\s:] *\t")


def read_documents(paths: StrPath | Iterable[StrPath], encoding: str = "utf-8") -> Iterator[Record]:
    """The documents of files, folders and archives. Repeated ids are for the caller to refuse."""
    paths = listed(paths)
    seen: set[str] = set()
    for path in paths:
        skipped = []
        found = False
        for source in collection_files(path):
            with open_text(source, encoding) as text:
                if source.inner and _is_asset(text):
                    skipped.append(source.inner)
                    continue
                records = checked(_records(text, seen, alone=len(paths) == 1 and not source.inner))
                for record in records:
                    found = True
                    yield record
                    yield from records
        if skipped:
            log.warning(
                "%s: skipped %d files that are not text, such as %s", path, len(skipped), skipped[0]
            )
        if not found and len(paths) == 1:
            raise InputError("holds no documents", path)
        if not found:
            log.warning("%s: holds no documents", path)


def collection_files(path: StrPath) -> Iterator[Source]:
    """The files under a path, without the topics and judgments that a test collection ships."""
    for bundle in bundles(path):
        sources = [source for source in bundle if not source.is_notice]
        data = [source for source in sources if source.suffix not in _HTML_SUFFIXES]
        if any(QRELS_NAME.search(s.inner) or _CORPUS.match(s.plain_name.name) for s in data):
            others = {s for s in data if QRELS_NAME.search(s.inner) or TOPICS_NAME.search(s.inner)}
            if others and not is_name(path):
                log.info("%s: left out %d files of topics and judgments", path, len(others))
            sources = [source for source in sources if source not in others]
        yield from sources


def structured_records(text: Text, seen: set[str]) -> Iterator[Record] | None:
    """The file's documents, or None if it is plain text. `seen` collects the ids of WARC pages."""
    tag = first_tag(text)
    if text.head.startswith("WARC/"):
        return marked.warc_records(text, seen)
    if text.head.startswith("#UID:"):
        return marked.clef_records(text)
    if is_json(text):
        return json_records(text)
    if tag in ("pubmedarticleset", "pubmedarticle"):
        return marked.pubmed_records(text)
    if tag == "doc" or (tag != "html" and re.search(r"<DOC>\s*<DOC(NO|ID)>", text.head)):
        return marked.trec_records(text)
    is_html = tag in ("html", "head", "body") or text.head[:14].lower() == "<!doctype html"
    if is_html or text.source.suffix in _HTML_SUFFIXES:
        return iter([marked.page_record(text, is_html=True)])
    if _looks_like_sheet(text):
        return sheet_records(Sheet(text, is_document_header))
    return None


def _records(text: Text, seen: set[str], alone: bool) -> Iterator[Record]:
    if (records := structured_records(text, seen)) is not None:
        return records
    tag = first_tag(text)
    if tag and alone:
        raise text.error(f"markup that starts with <{tag}> is not a known format of documents")
    # A file named alone is a collection. Reading it as one document would hide its format errors.
    if alone or text.source.suffix in _SHEET_SUFFIXES:
        return sheet_records(Sheet(text, is_document_header))
    return iter([marked.page_record(text, is_html=bool(tag))])


def _looks_like_sheet(text: Text) -> bool:
    lines = [line for line in re.split(r"[\r\n]+", text.head)[:50] if line.strip()]
    keyed = sum(bool(_KEYED_ROW.match(line)) for line in lines)
    if 2 * keyed > len(lines):
        return True
    headers = (split_line(line[:2000], s) for line in lines[:5] for s in TAB + CSV_SEPARATORS)
    names = ({field_key(cell) for cell in cells} for cells in headers)
    return any(keys & {*IDS} and keys & {*TITLES, *TEXTS} for keys in names)


def _is_asset(text: Text) -> bool:
    if text.source.suffix in _ASSET_SUFFIXES:
        return True
    if archive_kind(text.start):
        raise text.error("is an archive inside an archive; unpack the outer one first")
    # Images and the like have control bytes early on. Text in UTF-16 has them too, but no others.
    is_utf16 = text.start.startswith((b"\xff\xfe", b"\xfe\xff")) or "16" in text.encoding
    binary = re.search(r"[\x01-\x08\x0e-\x1a]", text.head[:256]) and b"\0" in text.start[:1024]
    return bool(binary) and not is_utf16 and not text.head.startswith("WARC/")
