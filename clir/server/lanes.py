"""A lane is a few threads with a short queue. Work that cannot start soon is refused."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from clir.errors import ClirError
from clir.server.settings import WAIT_SECONDS

T = TypeVar("T")


class Busy(ClirError):
    def __init__(self) -> None:
        super().__init__("the service is busy; try again shortly")


class Lane:
    """Runs jobs in order of arrival. Used from the event loop only, so it needs no lock."""

    def __init__(self, threads: int, queue: int) -> None:
        self._executor = ThreadPoolExecutor(threads)
        self._threads, self._capacity, self._jobs = threads, threads + queue, 0

    @property
    def is_occupied(self) -> bool:
        """Whether a new job would have to wait."""
        return self._jobs >= self._threads

    async def run(self, job: Callable[[], T]) -> T:
        if self._jobs >= self._capacity:
            raise Busy
        self._jobs += 1
        future = self._executor.submit(job)
        # Cancelling has no effect on a job that has started.
        timer = asyncio.get_running_loop().call_later(WAIT_SECONDS, future.cancel)
        try:
            return await asyncio.wrap_future(future)
        except asyncio.CancelledError:
            if (task := asyncio.current_task()) and task.cancelling():
                raise
            raise Busy from None
        finally:
            timer.cancel()
            self._jobs -= 1
