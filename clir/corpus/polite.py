"""Polite fetching: robots.txt (RFC 9309), and one request at a time to each host."""

import threading
import time
from dataclasses import dataclass, field

from protego import Protego

from clir.corpus.addresses import Guard, Refused, host_and_port
from clir.corpus.download import AGENT, REDIRECTS, Answer, Failed, download

HTML = ("text/html", "application/xhtml+xml")
TOO_LARGE = "too large"
ROBOTS_BYTES = 500 * 2**10
ROBOTS_REDIRECTS = 5
ROBOTS_SECONDS = 24 * 3600
LONGEST_DELAY = 120  # a host that wants more is left for another run
MOST_FAILURES = 5  # so is one that fails this often in a row


@dataclass
class _Host:
    lock: threading.Lock = field(default_factory=threading.Lock)
    last: float = -float("inf")  # when its last answer ended
    delay: float = 0.0  # what its robots.txt asks for
    pause: float = 0.0  # what its last answer asked for
    failures: int = 0


@dataclass
class _Robots:
    lock: threading.Lock = field(default_factory=threading.Lock)
    rules: Protego | Exception | None = None
    expiry: float = 0.0


class Fetcher:
    """Threads may share it."""

    def __init__(self, guard: Guard, delay: float, page_bytes: int) -> None:
        self._guard, self._delay, self._page_bytes = guard, delay, page_bytes
        self._hosts: dict[str, _Host] = {}
        self._robots: dict[str, _Robots] = {}
        self._closed = threading.Event()

    def close(self) -> None:
        """Wake the threads that wait for their turn."""
        self._closed.set()

    def fetch(self, url: str) -> Answer:
        """An HTML page or a redirect; for anything else it raises `Refused` or `Failed`."""
        rules, host = self._rules(url), self._host(url)
        if not rules.can_fetch(url, AGENT):
            raise Refused("barred by robots.txt")
        host.delay = max(host.delay, rules.crawl_delay(AGENT) or 0)
        answer = self._in_turn(url, self._page_bytes, HTML)
        if answer.status in REDIRECTS:
            return answer
        if answer.status not in (200, 203):
            raise Refused(f"HTTP {answer.status}")
        if not answer.body:
            raise Refused("not HTML")
        if len(answer.body) > self._page_bytes:
            raise Refused(TOO_LARGE)
        return answer

    def _host(self, url: str) -> _Host:
        return self._hosts.setdefault(host_and_port(url)[0], _Host())

    def _in_turn(self, url: str, limit: int, types: tuple[str, ...] = ("",)) -> Answer:
        host = self._host(url)
        with host.lock:
            if host.failures >= MOST_FAILURES:
                raise Failed("the host keeps failing")
            wait = host.last - time.monotonic()
            if max(host.delay, wait + host.pause) > max(LONGEST_DELAY, self._delay):
                raise Failed(f"the host asks for a delay of over {LONGEST_DELAY} s")
            if self._closed.wait(max(0, wait + max(self._delay, host.delay, host.pause))):
                raise Failed("interrupted")
            try:
                answer = download(url, self._guard, limit, types)
                if answer.status == 429 or answer.status >= 500:
                    asked = answer.headers.get("Retry-After", "")
                    host.pause = (
                        float(asked) if asked.isdecimal() else 2 * max(host.pause, self._delay)
                    )
                    raise Failed(f"HTTP {answer.status}")
            except Failed:
                host.failures += 1
                raise
            finally:
                host.last = time.monotonic()
            host.failures, host.pause = 0, 0
            return answer

    def _rules(self, url: str) -> Protego:
        address = "/".join([*url.split("/")[:3], "robots.txt"])
        robots = self._robots.setdefault(address, _Robots())
        with robots.lock:
            if robots.rules is None or time.monotonic() > robots.expiry:
                try:
                    robots.rules = Protego.parse(self._robots_text(address))
                except Failed as error:
                    robots.rules = Failed(f"robots.txt: {error}")
                except Refused as error:
                    robots.rules = error
                robots.expiry = time.monotonic() + ROBOTS_SECONDS
            if isinstance(robots.rules, Exception):
                raise robots.rules.with_traceback(None)
            return robots.rules

    def _robots_text(self, url: str) -> str:
        """A missing robots.txt allows everything. An unreachable one raises `Failed`."""
        for _ in range(ROBOTS_REDIRECTS + 1):
            answer = self._in_turn(url, ROBOTS_BYTES)
            moved = answer.status in REDIRECTS and answer.location(url)
            if not moved:
                return answer.body.decode("utf-8-sig", "replace")
            url = moved
        raise Failed("too many redirects")
