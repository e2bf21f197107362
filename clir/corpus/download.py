"""One HTTP request, bounded in size and time, to an address that the guard has checked."""

import socket
import ssl
import threading
from collections.abc import Mapping
from contextlib import closing, suppress
from functools import cache
from http.client import HTTPException
from string import punctuation
from typing import NamedTuple
from urllib.parse import quote

from urllib3.connection import HTTPConnection, HTTPSConnection
from urllib3.exceptions import HTTPError
from urllib3.util import parse_url

from clir.corpus.addresses import Guard, canonical, host_and_port

AGENT = "clir"
REDIRECTS = (301, 302, 303, 307, 308)
SECONDS = 30.0  # to connect, and again for the whole answer


class Failed(Exception):
    """A fetch that may succeed another time."""


class Answer(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: bytes  # unpacked; one byte over the limit if there was more

    def location(self, base: str) -> str | None:
        """Servers send raw UTF-8 here, which the HTTP client has read as Latin-1."""
        return canonical(quote(self.headers.get("Location", ""), punctuation, "latin-1"), base)


def download(url: str, guard: Guard, limit: int, types: tuple[str, ...] = ("",)) -> Answer:
    """The body is read only if its type starts with one of `types`. No redirect is followed."""
    try:
        with closing(_connect(url, guard)) as connection:
            # A socket's timeout applies to each read, so a server that sends slowly never meets it.
            late = threading.Event()
            timer = threading.Timer(SECONDS, _cut, (connection.sock, late))
            timer.daemon = True
            timer.start()
            try:
                return _request(connection, url, limit, types)
            finally:
                timer.cancel()
                if late.is_set():
                    raise Failed(f"no whole answer in {SECONDS:g} s")
    except (OSError, HTTPError, HTTPException, ValueError) as error:
        raise Failed(str(error.__cause__ or error)) from error


def _connect(url: str, guard: Guard) -> HTTPConnection:
    host, port = host_and_port(url)

    def connected(address: str) -> HTTPConnection:
        connection = (
            HTTPSConnection(
                address, port, timeout=SECONDS, server_hostname=host, ssl_context=_tls()
            )
            if url.startswith("https:")
            else HTTPConnection(address, port, timeout=SECONDS)
        )
        connection.connect()
        return connection

    *others, last = guard.addresses(host, port)[:4]
    for address in others:
        with suppress(OSError, HTTPError):
            return connected(address)
    return connected(last)


def _request(connection: HTTPConnection, url: str, limit: int, types: tuple[str, ...]) -> Answer:
    parts = parse_url(url)
    headers = {"Host": str(parts.netloc), "User-Agent": AGENT, "Accept-Encoding": "gzip"}
    connection.request("GET", parts.request_uri, headers=headers, preload_content=False)
    with connection.getresponse() as response:
        kind = response.headers.get("Content-Type", types[0]).lower()
        wanted = response.status < 300 and kind.startswith(types)
        body = b""
        while wanted and len(body) <= limit and (more := response.read(limit + 1 - len(body))):
            body += more
        return Answer(response.status, response.headers, body)


def _cut(connection: socket.socket, late: threading.Event) -> None:
    late.set()
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)


@cache
def _tls() -> ssl.SSLContext:
    return ssl.create_default_context()
