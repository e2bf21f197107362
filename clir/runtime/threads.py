"""An ordered `map` over threads, for kernels that release the GIL."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from clir.errors import InputError

T = TypeVar("T")
R = TypeVar("R")


def thread_count() -> int:
    """`CLIR_THREADS`, or else the number of cores that this process may use."""
    setting = os.environ.get("CLIR_THREADS")
    if setting:
        if not setting.isdecimal() or int(setting) < 1:
            raise InputError(f"CLIR_THREADS must be a positive whole number, not {setting!r}")
        return int(setting)
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def thread_map(
    function: Callable[[T], R],
    items: Iterable[T],
    most: int | None = None,
    *,
    ahead: int | None = None,
) -> Iterator[R]:
    """Like `map`, on all cores or on at most `most` threads.

    It reads `ahead` items beyond the one whose result is due. The default of two for each thread
    bounds memory; more keeps the threads busy when some items take far longer than others.
    """
    threads = thread_count()
    if threads == 1:
        yield from map(function, items)
        return
    threads = min(threads, most or threads)
    ahead = 2 * threads if ahead is None else ahead
    pending: deque[Future[R]] = deque()
    with ThreadPoolExecutor(threads) as executor:
        for item in items:
            pending.append(executor.submit(function, item))
            if len(pending) > ahead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
