"""Web archives: WARC, and Common Crawl's WET."""

import io
from collections.abc import Iterator
from typing import Any, NamedTuple

from warcio.archiveiterator import WARCIterator
from warcio.bufferedreaders import BufferedReader, ChunkedDataReader
from warcio.exceptions import ArchiveLoadFailed
from warcio.statusandheaders import StatusAndHeadersParserException

from clir import limits
from clir.formats.html import Page, declared_encoding, html_to_text
from clir.formats.lines import Text
from clir.formats.streams import CHUNK, reporting_damage
from clir.runtime.progress import log

HEADER_BYTES = 2**20
_HTML = ("text/html", "application/xhtml+xml")
# warcio trips over a record that lacks a required header.
_FAULTS = (ArchiveLoadFailed, StatusAndHeadersParserException, AttributeError, ValueError)


class Capture(NamedTuple):
    """A page that was fetched successfully."""

    id: str  # its WARC-TREC-ID, or else its address
    url: str
    content_type: str
    body: bytes
    number: int  # of the record in its file, from 1

    def decoded(self, encoding: str = "utf-8") -> str:
        """In the encoding that it declares. As in a browser, a bad byte becomes U+FFFD."""
        declared = declared_encoding(self.body, self.content_type)
        return self.body.decode(declared or encoding, "replace")

    def page(self, encoding: str = "utf-8") -> Page:
        if self.content_type.lower().startswith("text/plain"):
            return Page("", self.decoded(encoding).strip())
        return html_to_text(self.decoded(encoding))


def read_captures(text: Text) -> Iterator[Capture]:
    """The HTML and plain-text pages; not requests, redirects, error pages or images."""
    feed = _Feed(text)
    with reporting_damage(text.name, *_FAULTS):
        for number, record in enumerate(WARCIterator(feed), 1):
            feed.allowance = None
            if record.length is None:
                raise EOFError(f"record {number} has no Content-Length")
            capture = _capture(record, number, text.name)
            while record.raw_stream.read(CHUNK):
                pass
            if record.raw_stream.limit:
                raise EOFError(f"record {number} is incomplete")
            feed.allowance = HEADER_BYTES
            if capture:
                yield capture


def _capture(record: Any, number: int, name: str) -> Capture | None:
    http = record.http_headers
    if record.rec_type not in ("response", "resource", "conversion"):
        return None
    if http and http.get_statuscode() not in ("200", "203"):
        return None
    content_type = (
        http.get_header("Content-Type", _HTML[0]) if http else record.content_type
    ) or ""
    if not content_type.lower().startswith((*_HTML, "text/plain")):
        return None
    if http and (packing := http.get_header("Content-Encoding", "").lower()) in ("br", "zstd"):
        log.warning("%s:%d: skipped a page with Content-Encoding %s", name, number, packing)
        return None
    if http and http.get_header("Transfer-Encoding") == "chunked":
        # Done apart from unpacking, because warcio would unpack a whole chunk in one step.
        stream = ChunkedDataReader(io.BytesIO(_bounded(record.raw_stream, name, number)))
    else:
        stream = record.raw_stream
    if http and packing in ("gzip", "x-gzip", "deflate"):
        stream = BufferedReader(stream, decomp_type=packing.removeprefix("x-"))
    body = _bounded(stream, name, number)
    url = record.rec_headers.get_header("WARC-Target-URI", "")
    id = record.rec_headers.get_header("WARC-TREC-ID") or url.replace(" ", "%20")
    return Capture(id, url, content_type, body, number)


def _bounded(stream: Any, name: str, number: int) -> bytes:
    content: bytes = stream.read(limits.DOCUMENT_BYTES + 1)
    limits.check_document(len(content), name, number)
    return content


class _Feed:
    """Feeds warcio the archive's bytes and limits a header's size, which warcio does not."""

    def __init__(self, text: Text) -> None:
        self.allowance: int | None = HEADER_BYTES
        self._text, self._chunks, self._ready = text, text.raw_chunks(), io.BytesIO()

    def read(self, size: int) -> bytes:
        if not (data := self._ready.read(size)):
            self._ready = io.BytesIO(next(self._chunks, b""))
            data = self._ready.read(size)
        if self.allowance is not None:
            self.allowance -= len(data)
            if self.allowance < 0:
                raise self._text.error("a record's header is longer than the limit of 1 MiB")
        return data
