"""Progress of long work, on the `clir` logger. The command line shows it on standard error."""

import logging
import time
from collections.abc import Iterable, Iterator, Sized
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")

log = logging.getLogger("clir")
REPORT_SECONDS = 3.0


@contextmanager
def stage(name: str) -> Iterator[None]:
    """Announce a step, and its duration if that was noticeable."""
    log.info("%s", name)
    start = time.monotonic()
    yield
    if (elapsed := time.monotonic() - start) >= REPORT_SECONDS:
        log.info("%s: done in %.0f s", name, elapsed)


def track(items: Iterable[T], name: str, total: int | None = None) -> Iterator[T]:
    """Pass the items through, reporting the count every few seconds."""
    if total is None and isinstance(items, Sized):
        total = len(items)
    due = time.monotonic() + REPORT_SECONDS
    for count, item in enumerate(items, 1):
        yield item
        if time.monotonic() >= due:
            log.info("%s: %s%s", name, f"{count:,}", f" of {total:,}" if total else "")
            due = time.monotonic() + REPORT_SECONDS
