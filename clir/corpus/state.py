"""A crawl's frontier and pages, in SQLite. Each page is stored in one transaction."""

import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from clir.corpus.page import Page
from clir.errors import InputError

STATE = ".crawl.sqlite"
WAITING, TAKEN, FAILED = "waiting", "taken", "failed"
READ, ARCHIVED, MOVED = "fetched", "from archives", "redirected"
TOO_DEEP, TOO_MANY_HOPS = "too deep", "too many redirects"

_SCHEMA = """
    PRAGMA locking_mode = EXCLUSIVE;
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    BEGIN EXCLUSIVE;
    CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, value BLOB);
    CREATE TABLE IF NOT EXISTS pages (page BLOB);
    CREATE TABLE IF NOT EXISTS links (
        url TEXT UNIQUE, priority REAL, depth INTEGER, hops INTEGER, status TEXT DEFAULT 'waiting'
    );
    CREATE INDEX IF NOT EXISTS frontier ON links (status, priority DESC);
    COMMIT;
"""
# A URL that is found again keeps the highest priority, and the lowest depth and hops.
_ADD = f"""
    INSERT INTO links (url, priority, depth, hops) VALUES (?1, ?2, ?3, ?4)
    ON CONFLICT (url) DO UPDATE
    SET priority = max(priority, ?2), depth = min(depth, ?3), hops = min(hops, ?4),
        status = iif(status IN ('{TOO_DEEP}', '{TOO_MANY_HOPS}'), '{WAITING}', status)
    WHERE status NOT IN ('{READ}', '{TAKEN}') AND (?2 > priority OR ?3 < depth OR ?4 < hops)
"""


class Lead(NamedTuple):
    """An address to visit."""

    url: str
    priority: float
    depth: int = 0  # links from a seed
    hops: int = 0  # redirects since the last link


class State:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def fact(self, name: str) -> Any:
        row = self._database.execute("SELECT value FROM facts WHERE name = ?", [name]).fetchone()
        return row and orjson.loads(row[0])

    def note(self, facts: Mapping[str, Any]) -> None:
        with self._database as database:
            rows = [(name, orjson.dumps(value)) for name, value in facts.items()]
            database.executemany("INSERT OR REPLACE INTO facts VALUES (?, ?)", rows)

    def start(self, seeds: Iterable[Lead], retry: Iterable[str]) -> None:
        """Add the seeds, and put back the addresses that ended with a status in `retry`."""
        with self._database as database:
            rows = [(WAITING, status) for status in retry]
            database.executemany("UPDATE links SET status = ? WHERE status = ?", rows)
            self._add(seeds)

    def take(self, count: int) -> list[Lead]:
        """The best leads, or those that an interrupted run had taken."""
        select = (
            "SELECT url, priority, depth, hops FROM links WHERE status = ?"
            " ORDER BY priority DESC, rowid LIMIT ?"
        )
        with self._database as database:
            rows = database.execute(select, [TAKEN, count]).fetchall()
            rows = rows or database.execute(select, [WAITING, count]).fetchall()
            for url, *_ in rows:
                database.execute("UPDATE links SET status = ? WHERE url = ?", [TAKEN, url])
        return [Lead(*row) for row in rows]

    def finish(
        self, url: str, status: str, page: Page | None = None, leads: Iterable[Lead] = ()
    ) -> None:
        with self._database as database:
            database.execute(
                "INSERT INTO links VALUES (?1, 0, 0, 0, ?2)"
                " ON CONFLICT (url) DO UPDATE SET status = ?2",
                [url, status],
            )
            if page:
                database.execute("INSERT INTO pages VALUES (?)", [orjson.dumps(page)])
            self._add(leads)

    def status(self, url: str) -> str | None:
        row = self._database.execute("SELECT status FROM links WHERE url = ?", [url]).fetchone()
        return row and row[0]

    def counts(self) -> Counter[str]:
        rows = self._database.execute("SELECT status, count(*) FROM links GROUP BY status")
        return Counter(dict(rows.fetchall()))

    def pages(self) -> Iterator[Page]:
        for (page,) in self._database.execute("SELECT page FROM pages ORDER BY rowid"):
            yield Page(**orjson.loads(page))

    def _add(self, leads: Iterable[Lead]) -> None:
        self._database.executemany(_ADD, leads)


@contextmanager
def open_state(folder: Path) -> Iterator[State]:
    path = folder / STATE
    if folder.exists() and not path.exists() and (folder.is_file() or any(folder.iterdir())):
        raise InputError("exists and is not a crawl; name a new folder", folder)
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(path, timeout=0)) as database:
            database.executescript(_SCHEMA)
            yield State(database)
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise InputError("another crawl is running in this folder", folder) from error
        raise InputError(str(error), path) from error
