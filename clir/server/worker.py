"""One worker process: its current service, which it replaces when an artefact is rebuilt."""

import asyncio
import gc
import multiprocessing
import signal
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from clir.errors import ClirError
from clir.runtime.progress import log
from clir.server.lanes import Lane
from clir.server.metrics import Metrics
from clir.server.roster import Roster, WorkerState
from clir.server.service import Service, manifests
from clir.server.settings import Settings

POLL_SECONDS = 0.5
RETRY_SECONDS = 10.0
# A second thread keeps one long query from holding up the rest; more would only share the GIL.
THREADS = 2
REMOTE_THREADS = 8


class Worker:
    """A request reads `service` once, so it sees one index from start to end."""

    def __init__(self, settings: Settings, roster: Roster, service: Service) -> None:
        self.settings, self.roster, self.metrics = settings, roster, Metrics(roster)
        self.service = service
        self._reload_failed = False
        # Whole texts take far longer than queries, so they wait in a queue of their own.
        waits = any("://" in given for given in (settings.index, *settings.translators))
        self.searches = Lane(REMOTE_THREADS if waits else THREADS, settings.queue)
        self.translations = Lane(REMOTE_THREADS if waits else THREADS, settings.queue)

    @property
    def is_crowded(self) -> bool:
        """Whether to close a connection after its reply, so that its caller may get another worker.

        A connection stays with the worker that accepted it, and one worker can accept them all.
        """
        is_occupied = self.searches.is_occupied or self.translations.is_occupied
        return is_occupied and self.settings.workers > 1

    @asynccontextmanager
    async def lifespan(self, _: object) -> AsyncIterator[None]:
        _settle()
        tasks = [asyncio.create_task(job()) for job in (self._report, self._follow_rebuilds)]
        yield
        for task in tasks:
            task.cancel()

    async def _report(self) -> None:
        parent = multiprocessing.parent_process()
        await asyncio.sleep(0.05)  # lets the socket start listening first
        while not parent or parent.is_alive():
            index = self.service.index.version
            with suppress(OSError):  # on a full disk, /health shows the silence
                self.roster.report(WorkerState(index, self._reload_failed))
            await asyncio.sleep(POLL_SECONDS)
        signal.raise_signal(signal.SIGTERM)  # an orphan would hold the port for ever

    async def _follow_rebuilds(self) -> None:
        while True:
            await asyncio.sleep(POLL_SECONDS)
            wanted = manifests(self.settings)
            if wanted == self.service.manifests and not self.service.index.replaced:
                self._reload_failed = False
                continue
            try:
                self.service = await asyncio.to_thread(Service, self.settings)
            except Exception as error:
                if not self._reload_failed:
                    cause = error if isinstance(error, ClirError | OSError) else repr(error)
                    log.warning("Still serving the old index and models: %s", cause)
                self._reload_failed = True
                for _ in range(int(RETRY_SECONDS / POLL_SECONDS)):
                    if manifests(self.settings) == wanted:
                        await asyncio.sleep(POLL_SECONDS)
            else:
                self._reload_failed = False
                log.info("Reloaded: %s documents", f"{self.service.index.document_count:,}")
                await asyncio.sleep(POLL_SECONDS)
                _settle()


def _settle() -> None:
    """Unmap replaced files, and spare requests the long pauses of collecting what is loaded."""
    gc.unfreeze()
    gc.collect()
    gc.freeze()
