"""An ordered `map` over forked processes, for Python code that would hold the GIL in threads."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import Any, TypeVar

from clir.runtime.threads import thread_count, thread_map

T = TypeVar("T")
R = TypeVar("R")

CHUNK = 16
# So many items are done before forking, so that every process inherits the loaded kernels.
WARM_UP = 32
LEAST_ITEMS = 200

_function: Callable[[Any], Any]


def process_map(function: Callable[[T], R], items: Sequence[T]) -> Iterator[R]:
    """Like `thread_map`, which it falls back on for few items and where forking is not safe.

    `function` may be a closure, but must hold no connection. Its side effects are lost.
    """
    workers = min(thread_count(), len(items) // (4 * CHUNK))
    safe = sys.platform == "linux" and threading.active_count() == 1
    if not safe or workers < 2 or len(items) < LEAST_ITEMS or multiprocessing.parent_process():
        yield from thread_map(function, items)
        return
    yield from map(function, items[:WARM_UP])
    context = multiprocessing.get_context("fork")
    with ProcessPoolExecutor(workers, context, _start, (function,)) as executor:
        yield from executor.map(_call, items[WARM_UP:], chunksize=CHUNK)


def _start(function: Callable[[Any], Any]) -> None:
    global _function
    _function = function
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent reports an interruption
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)  # `sys.exit` would end only this thread


def _call(item: Any) -> Any:
    return _function(item)
