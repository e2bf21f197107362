"""A page as a crawl keeps it, and the file `pages.jsonl` that holds them."""

from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from pathlib import Path

from clir.formats.json_values import json_objects
from clir.formats.lines import open_text
from clir.formats.sources import file_source
from clir.runtime.files import StrPath

PAGES = "pages.jsonl"


@dataclass
class Page:
    id: str  # its address
    language: str
    text: str  # a line for each paragraph
    title: str = ""
    relevance: float = 0.0
    structure: str = ""  # the tags of its paragraphs
    alternates: list[str] = field(default_factory=list)  # what its `hreflang` links name
    copies: list[str] = field(default_factory=list)  # addresses of its near-duplicates


def read_pages(crawl: StrPath) -> Iterator[Page]:
    """From a crawl's folder, or its `pages.jsonl`."""
    path = Path(crawl, PAGES) if Path(crawl).is_dir() else crawl
    names = {each.name for each in fields(Page)}
    with open_text(file_source(path)) as text:
        for line, row in json_objects(text):
            if not all(isinstance(row.get(name), str) for name in ("id", "language", "text")):
                raise text.error("is not a page of a crawl: it needs id, language and text", line)
            yield Page(**{name: row[name] for name in names & row.keys()})
