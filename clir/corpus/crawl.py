"""A focused crawl: the most promising links first."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

from clir import limits
from clir.corpus.addresses import PRIVATE, Guard, Refused, canonical, host_and_port
from clir.corpus.domain import Domain
from clir.corpus.download import REDIRECTS, Answer, Failed
from clir.corpus.export import check_unchanged, export
from clir.corpus.extract import Link, extract
from clir.corpus.language import identifiable, identify
from clir.corpus.page import Page
from clir.corpus.polite import TOO_LARGE, Fetcher
from clir.corpus.state import (
    ARCHIVED,
    FAILED,
    MOVED,
    READ,
    TAKEN,
    TOO_DEEP,
    TOO_MANY_HOPS,
    WAITING,
    Lead,
    State,
    open_state,
)
from clir.errors import InputError
from clir.formats.lines import open_text, shown
from clir.formats.sources import all_sources
from clir.formats.tables import one_line
from clir.formats.warc import Capture, read_captures
from clir.runtime.files import StrPath
from clir.runtime.progress import log, track

AT_ONCE = 8  # URLs taken from the frontier at a time; different hosts are fetched in parallel
SEED_PRIORITY = 10.0
# The parts of a link's priority, each of which is between -1 and 1 before weighting.
ANCHOR, CONTEXT, PAGE, NEIGHBOURS = 1.0, 0.3, 0.5, 1.0
ORDERING = "plan"  # the stored name of the settings that order the frontier
ELSEWHERE = "on other hosts"
# A resumed crawl tries these again: it may have other seeds and limits, or the host may be back.
RETRIED = (FAILED, TOO_DEEP, TOO_MANY_HOPS, ELSEWHERE, PRIVATE, TOO_LARGE)


@dataclass(frozen=True)
class Settings:
    terms: Mapping[str, float] = field(default_factory=dict)  # without any, every page is kept
    languages: Sequence[str] = ()  # to keep; without any, all
    threshold: float = 1.0
    pages: int = 1_000
    depth: int = 20
    delay: float = 1.0
    page_bytes: int = 2 * 2**20
    redirects: int = 5
    same_host: bool = False
    breadth_first: bool = False


def crawl(
    seeds: Sequence[str], out: StrPath, settings: Settings, archives: Sequence[StrPath] = ()
) -> Counter[str]:
    """Start or continue the crawl in `out`. Returns the count of URLs and pages by outcome."""
    if not seeds and not archives:
        raise InputError("give a seed address, or --warc FILE")
    if not 0 < settings.page_bytes <= limits.DOCUMENT_BYTES:
        raise InputError(f"the page size must be from 1 to {limits.DOCUMENT_BYTES:,} bytes")
    urls, folder = [_seed(seed) for seed in seeds], Path(out)
    languages = [identifiable(language) for language in settings.languages]
    with open_state(folder) as state:
        check_unchanged(state, folder)
        ordering = [dict(settings.terms), settings.breadth_first]
        if _pages_read(state) and state.fact(ORDERING) != ordering:
            raise InputError(
                "was crawled with other terms or in another order; name a new folder", out
            )
        state.note({ORDERING: ordering})
        crawler = _Crawler(state, settings, urls, languages)
        for _ in track(crawler.read(archives), "Archived pages"):
            pass
        for _ in track(crawler.run() if urls else (), "Addresses visited"):
            pass
        counts = state.counts()
        if not _pages_read(state):
            raise InputError(f"no page could be read{crawler.first_problem}")
        counts[WAITING] += counts.pop(TAKEN, 0)
        threshold = settings.threshold if settings.terms else 0
        return counts + export(state, folder, threshold, languages)


def _seed(seed: str) -> str:
    if not (url := canonical(seed)):
        raise InputError(
            f"a seed is an http:// or https:// address with no password, not {shown(seed)}"
        )
    return url


def _pages_read(state: State) -> int:
    counts = state.counts()
    return counts[READ] + counts[ARCHIVED]


def _bounded(weight: float) -> float:
    return weight / (abs(weight) + 1)


class _Crawler:
    def __init__(
        self, state: State, settings: Settings, seeds: Sequence[str], languages: Sequence[str]
    ) -> None:
        self.state, self.settings, self.seeds, self.languages = state, settings, seeds, languages
        self.domain = Domain(settings.terms)
        self.hosts = {_site(seed) for seed in seeds}
        self.first_problem = ""

    def read(self, archives: Sequence[StrPath]) -> Iterator[None]:
        """Take each address from its first capture. Their links are not followed."""
        for source in all_sources(archives):
            with open_text(source) as text:
                if not text.head.startswith("WARC/"):
                    raise text.error("is not a WARC file")
                for capture in read_captures(text):
                    url = canonical(capture.url.strip("<>")) or capture.id
                    if self.state.status(url) not in (READ, ARCHIVED):
                        self._archived(url, capture)
                    yield

    def run(self) -> Iterator[None]:
        settings, state = self.settings, self.state
        state.start([Lead(seed, SEED_PRIORITY) for seed in self.seeds], RETRIED)
        fetcher = Fetcher(Guard(self.seeds), settings.delay, settings.page_bytes)
        room = settings.pages - state.counts()[READ]
        with ThreadPoolExecutor(AT_ONCE) as executor, closing(fetcher):
            while room > 0 and (leads := state.take(min(room, AT_ONCE))):
                answers = [executor.submit(self._fetch, fetcher, lead) for lead in leads]
                # In the order of the leads, so that timing does not change the crawl.
                for lead, answer in zip(leads, answers, strict=True):
                    try:
                        room -= self._visit(lead, answer.result())
                    except (Refused, Failed) as error:
                        self._give_up(lead, error)
                    yield

    def _fetch(self, fetcher: Fetcher, lead: Lead) -> Answer:
        if lead.depth > self.settings.depth:
            raise Refused(TOO_DEEP)
        if lead.hops > self.settings.redirects:
            raise Refused(TOO_MANY_HOPS)
        if self.settings.same_host and _site(lead.url) not in self.hosts:
            raise Refused(ELSEWHERE)
        return fetcher.fetch(lead.url)

    def _give_up(self, lead: Lead, error: Exception) -> None:
        self.state.finish(lead.url, FAILED if isinstance(error, Failed) else str(error))
        problem = one_line(f"{lead.url}: {error}")
        self.first_problem = self.first_problem or f"; {problem}"
        log.debug("%s", problem)

    def _visit(self, lead: Lead, answer: Answer) -> bool:
        """Store an answer; True for a page. A redirect goes to the frontier, to be checked."""
        if answer.status in REDIRECTS:
            if not (url := answer.location(lead.url)):
                raise Refused("redirected outside the web")
            self.state.finish(lead.url, MOVED, None, [lead._replace(url=url, hops=lead.hops + 1)])
            return False
        capture = Capture(
            lead.url, lead.url, answer.headers.get("Content-Type", ""), answer.body, 0
        )
        page, links = extract(lead.url, capture.decoded(), answer.headers.get("X-Robots-Tag", ""))
        page.relevance = self._relevance(page)
        priorities = self._priorities(page, links, lead.depth + 1)
        leads = [
            Lead(link.url, p, lead.depth + 1) for link, p in zip(links, priorities, strict=True)
        ]
        self.state.finish(lead.url, READ, page, leads)
        return True

    def _archived(self, url: str, capture: Capture) -> None:
        if len(capture.body) > self.settings.page_bytes:
            self.state.finish(url, TOO_LARGE)
            return
        if capture.content_type.lower().startswith("text/plain"):
            text = "\n".join(filter(None, map(one_line, capture.decoded().split("\n"))))
            page = Page(url, identify(text), text)
        else:
            page = extract(url, capture.decoded())[0]
        page.relevance = self._relevance(page)
        self.state.finish(url, ARCHIVED, page)

    def _relevance(self, page: Page) -> float:
        return round(self.domain.relevance(f"{page.title}\n{page.text}", page.language), 3)

    def _priorities(self, page: Page, links: Sequence[Link], depth: int) -> list[float]:
        if self.settings.breadth_first or not self.settings.terms:
            return [-depth] * len(links)

        def weight(text: str) -> float:
            return _bounded(self.domain.weight(text, page.language))

        anchors = [weight(f"{link.anchor} {unquote(link.url.split('/', 3)[3])}") for link in links]
        own = _bounded(page.relevance)
        # An index page has no main text, so its relevance shows only in its anchor texts.
        titles = self.domain.relevance(" ".join(link.anchor for link in links), page.language)
        shared = PAGE * own + NEIGHBOURS * _bounded(titles)
        if self.languages and page.text and page.language not in self.languages:
            shared, anchors = 0, [0.0] * len(links)
        # The translation of a page is as relevant as the page.
        alternates = set(page.alternates)
        return [
            shared
            + CONTEXT * weight(link.context)
            + ANCHOR * (own if link.url in alternates else a)
            for link, a in zip(links, anchors, strict=True)
        ]


def _site(url: str) -> str:
    return host_and_port(url)[0].removeprefix("www.")
