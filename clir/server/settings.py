"""What to serve and how, and the limits that only the service has."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

HITS = 100
OFFSET = 1_000
BODY_BYTES = 2**18
HEAD_BYTES = 2**16  # the request line and the headers
WAIT_SECONDS = 2.0  # for a free thread


@dataclass(frozen=True)
class Settings:
    """A translator is a path or an MTMonkey URL, after `de=` or `en-de=` if it has no languages."""

    index: str
    translators: tuple[str, ...] = ()
    search: Mapping[str, Any] = field(default_factory=dict)  # further arguments of `Searcher.open`
    host: str = "127.0.0.1"
    port: int = 8000
    workers: int = 1
    queue: int = 32
    cors: tuple[str, ...] = ()
    allowed_hosts: tuple[str, ...] = ()
    log_queries: bool = False
