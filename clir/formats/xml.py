"""Large XML files, one record at a time. Nothing outside the file is ever loaded."""

import re
from collections.abc import Iterator
from typing import Any

from lxml import etree

from clir import limits
from clir.formats.lines import Text

_ROOT = re.compile(r"<([A-Za-z][\w.:-]*)")


def first_tag(text: Text) -> str:
    """The name of the tag that a markup file starts with, in lower case; else an empty string."""
    head = re.sub(r"\A```\w*\s+|<!--.*?(?:-->|\Z)", "", text.head, flags=re.DOTALL).lstrip()
    match = _ROOT.search(head) if head.startswith("<") else None
    return match[1].lower() if match else ""


def xml_records(text: Text, *tags: str) -> Iterator[Any]:
    """Each element with one of these names. It is valid only until the next is asked for.

    The file's own declaration gives its encoding, unless the user names one other than UTF-8.
    """
    parser = etree.XMLPullParser(
        tag=[f"{{*}}{tag}" for tag in tags],
        encoding=None if text.is_utf8 else "utf-8",
        resolve_entities="internal",
        load_dtd=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
    )
    held = 0
    try:
        for chunk in text.utf8_chunks():
            parser.feed(chunk)
            held += len(chunk)
            for _, element in parser.read_events():
                yield element
                held = 0
                element.clear()
                while element.getprevious() is not None:
                    del element.getparent()[0]
            if held > limits.DOCUMENT_BYTES:
                limit = limits.DOCUMENT_BYTES // 2**20
                raise text.error(f"a <{tags[0]}> is larger than the limit of {limit} MiB")
        parser.close()
    except etree.XMLSyntaxError as error:
        detail = " ".join(re.split(r", line \d|,? (?:use|try|see) [xX]", error.msg)[0].split())
        advice = "; name its encoding with --encoding" if "encoding" in detail else ""
        problem = f"cannot be read as XML ({detail[:100]}){advice}"
        raise text.error(problem, error.lineno or None) from None


def text_of(element: Any) -> str:
    return "" if element is None else " ".join("".join(element.itertext()).split())
