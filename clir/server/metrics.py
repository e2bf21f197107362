"""Prometheus metrics, summed over the workers through files in the roster's folder."""

from collections.abc import Iterator

from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector

from clir.server.roster import Roster

_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)


class Metrics:
    """PROMETHEUS_MULTIPROC_DIR must name the folder before this module is imported."""

    def __init__(self, roster: Roster) -> None:
        self._roster = roster
        self._requests = Counter(
            "clir_requests", "Requests answered.", ["route", "status"], registry=None
        )
        self._seconds = Histogram(
            "clir_request_seconds", "Time to answer.", ["route"], buckets=_SECONDS, registry=None
        )
        self.searches = Counter(
            "clir_searches", "Searches by query language.", ["language"], registry=None
        )
        self.translations = Counter(
            "clir_translations", "MTMonkey replies by error code.", ["code"], registry=None
        )
        self._registry = CollectorRegistry()
        self._registry.register(self)
        MultiProcessCollector(self._registry, str(roster.folder))

    def count(self, route: str, status: int, seconds: float) -> None:
        self._requests.labels(route, status).inc()
        self._seconds.labels(route).observe(seconds)

    def collect(self) -> Iterator[GaugeMetricFamily]:
        workers = self._roster.workers()
        yield GaugeMetricFamily("clir_workers", "Workers that are ready.", len(workers))
        stale = sum(worker.reload_failed for worker in workers)
        yield GaugeMetricFamily("clir_stale_workers", "Workers whose last reload failed.", stale)

    def text(self) -> bytes:
        return generate_latest(self._registry)
