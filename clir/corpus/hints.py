"""Pages that a site presents as translations, by `hreflang` or by their addresses."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import product
from urllib.parse import unquote

from clir.corpus.page import Page
from clir.formats.languages import KNOWN
from clir.text.normalize import fold

MOST_ALIKE = 16  # if more pairs share an address apart from the language, it is no hint

_COUNTRIES = {"se": "sv"}  # sites use these for the language


def hinted(sources: Sequence[Page], targets: Sequence[Page]) -> set[tuple[int, int]]:
    pairs = _linked(sources, targets) | {(i, j) for j, i in _linked(targets, sources)}
    groups: dict[str, tuple[set[int], set[int]]] = defaultdict(lambda: (set(), set()))
    marker = _marker({page.language for page in (*sources, *targets)})
    for side, pages in enumerate((sources, targets)):
        for number, page in enumerate(pages):
            for url in (page.id, *page.copies):
                bare = marker.sub("", fold(unquote(url)).partition("://")[2])
                groups[" ".join(re.findall(r"[^\W_]+", bare))][side].add(number)
    for left, right in groups.values():
        if len(left) * len(right) <= MOST_ALIKE:
            pairs.update(product(left, right))
    return pairs


def _linked(pages: Sequence[Page], others: Sequence[Page]) -> set[tuple[int, int]]:
    numbers = {url: j for j, page in enumerate(others) for url in (page.id, *page.copies)}
    links = ((i, url) for i, page in enumerate(pages) for url in page.alternates)
    return {(i, numbers[url]) for i, url in links if url in numbers}


def _marker(languages: set[str]) -> re.Pattern[str]:
    """`fr`, `fr-CA`, `lang=french` and the like, as whole parts of an address."""
    names = {name for name, code in (KNOWN | _COUNTRIES).items() if code in languages} | languages
    name = "|".join(map(re.escape, sorted(names)))
    return re.compile(rf"(?<![^\W_])(?:www|(?:\w+=)?(?:{name})(?:[-_][a-z]{{2}})?)(?![^\W_])")
