"""Translation of a stream of lines on all cores, each answer leaving as soon as it is ready."""

import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from queue import Queue
from typing import TypeVar

from clir.threads import thread_count

T = TypeVar("T")
R = TypeVar("R")

READ_AHEAD = 16  # items for each thread


def stream_map(function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """Like `thread_map`, but a result never waits for the next item.

    So a program can write a line to our input and wait for its translation.
    """
    threads = thread_count()
    if threads == 1:
        yield from map(function, items)
        return
    pending: Queue[Future[R] | Exception | None] = Queue(READ_AHEAD * threads)
    pool = ThreadPoolExecutor(threads)

    def feed() -> None:
        try:
            for item in items:
                pending.put(pool.submit(function, item))
        except Exception as error:
            pending.put(error)
        pending.put(None)

    threading.Thread(target=feed, daemon=True).start()
    try:
        while (work := pending.get()) is not None:
            if isinstance(work, Exception):
                raise work
            yield work.result()
    finally:
        pool.shutdown(cancel_futures=True)
