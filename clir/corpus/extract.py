"""From HTML to a page without boilerplate, and its links."""

import re
import warnings
from itertools import pairwise
from typing import NamedTuple

from lxml import etree, html
from urllib3.exceptions import DependencyWarning

from clir.corpus.addresses import canonical
from clir.corpus.download import AGENT
from clir.corpus.language import identify
from clir.corpus.page import Page
from clir.formats.tables import one_line

with warnings.catch_warnings(action="ignore", category=DependencyWarning):  # about SOCKS proxies
    import trafilatura

MENU = 0.7  # the share of link text that makes a paragraph a menu
MOST_LINKS = 2_000  # of one page
CONTEXT = 300  # characters

_INLINE = ("hi", "ref", "del", "code")  # in trafilatura's tree
_NOT_PAGES = re.compile(
    r"\.(pdf|docx?|xlsx?|pptx?|zip|gz|tar|exe|jpe?g|png|gif|svg|webp|ico|mp[34]|css|js)$", re.I
)


class Link(NamedTuple):
    url: str
    anchor: str
    context: str  # the text just before and after it


def extract(url: str, markup: str, robots: str = "") -> tuple[Page, list[Link]]:
    """`robots` is the X-Robots-Tag header. `noindex` leaves no text, and `nofollow` no links."""
    parser = html.HTMLParser(encoding="utf-8", remove_comments=True)
    tree = etree.fromstring(markup.encode(errors="replace"), parser)
    if tree is None:
        return Page(url, "", ""), []
    metas = [m for m in tree.iter("meta") if m.get("name", "").lower() in ("robots", AGENT)]
    rules = set(
        re.split(r"[\s,:]+", ",".join([robots, *(m.get("content", "") for m in metas)]).lower())
    )
    base = canonical(tree.xpath("string(//base/@href)"), url) or url
    title = one_line(tree.findtext(".//title") or "")
    links, alternates, anchors = [], [], []
    for element in tree.xpath("//a[@href] | //link[@href][@hreflang]")[:MOST_LINKS]:
        anchors.append(anchor := one_line(element.text_content()))
        target = canonical(element.get("href"), base)
        if not target or target == url or _NOT_PAGES.search(target):
            continue
        if element.get("hreflang"):
            alternates.append(target)
        if not rules & {"nofollow", "none"} and "nofollow" not in element.get("rel", "").lower():
            links.append(Link(target, anchor[:CONTEXT], _context(element)))
    blocks = [] if rules & {"noindex", "none"} else _without_menus(_main_text(tree), anchors)
    text = "\n".join(text for _, text in blocks)
    language = identify(text or " ".join(anchors))
    structure = " ".join(tag for tag, _ in blocks)
    return Page(url, language, text, title, 0.0, structure, alternates), links


def _context(link: html.HtmlElement) -> str:
    previous, parent = link.getprevious(), link.getparent()
    before = previous.tail if previous is not None else parent.text
    return f"{(before or '')[-CONTEXT:]} {(link.tail or '')[:CONTEXT]}"


def _main_text(tree: html.HtmlElement) -> list[tuple[str, str]]:
    found = trafilatura.bare_extraction(tree, fast=True, include_comments=False)
    if not isinstance(found, trafilatura.settings.Document):
        return []
    etree.strip_tags(found.body, *_INLINE)
    pieces = (
        (element.tag, element.text if event == "start" else element.tail)
        for event, element in etree.iterwalk(found.body, events=("start", "end"))
    )
    return [(tag, text) for tag, piece in pieces if (text := one_line(piece or ""))]


def _without_menus(blocks: list[tuple[str, str]], anchors: list[str]) -> list[tuple[str, str]]:
    """Drop paragraphs of link text, which trafilatura keeps on a page that has nothing else."""
    labels, linked = set(anchors), set(pairwise(" ".join(anchors).split()))

    def is_menu(text: str) -> bool:
        steps = [step in linked for step in pairwise(text.split())]
        return text in labels or sum(steps) > MENU * len(steps)

    return [(tag, text) for tag, text in blocks if tag == "head" or not is_menu(text)]
