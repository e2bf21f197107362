"""What every request passes through: access checks, protective headers, and counting."""

import base64
import ipaddress
import logging
import secrets
import time
import traceback
from collections.abc import Collection
from contextlib import suppress
from urllib.parse import unquote_to_bytes

from starlette.datastructures import Headers
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from clir.server.metrics import Metrics
from clir.server.settings import HEAD_BYTES

log = logging.getLogger("clir.server")

_PROTECTIVE_HEADERS = [
    (b"cache-control", b"no-store"),
    (b"referrer-policy", b"no-referrer"),
    (b"x-content-type-options", b"nosniff"),
    (
        b"content-security-policy",
        b"default-src 'self'; img-src data:; base-uri 'none'; frame-ancestors 'none'",
    ),
]


def log_failure(error: BaseException) -> None:
    """Log where an exception arose, but not its message, which may quote a query."""
    frames = "".join(traceback.format_tb(error.__traceback__))
    log.error("A request failed with %s at\n%s", type(error).__name__, frames.rstrip())


class Guard:
    """`hosts` are the domain names that may address the service; None allows any."""

    def __init__(
        self, app: ASGIApp, metrics: Metrics, key: str, hosts: Collection[str] | None
    ) -> None:
        self._app, self._metrics, self._key, self._hosts = app, metrics, key.encode(), hosts

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        start, status = time.perf_counter(), 0

        async def send_guarded(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message["headers"], *_PROTECTIVE_HEADERS]
                # Count by the route's pattern, since the path may hold the caller's text.
                route = getattr(scope.get("route"), "path_format", "other")
                self._metrics.count(route, status, time.perf_counter() - start)
            await send(message)

        try:
            await (self._refusal(scope) or self._app)(scope, receive, send_guarded)
        except Exception as error:
            log_failure(error)
            if not status:
                await JSONResponse({"detail": "internal error"}, 500)(scope, receive, send_guarded)

    def _refusal(self, scope: Scope) -> Response | None:
        # Uvicorn bounds only a head that is still incomplete, not one that arrives in one read.
        if _head_bytes(scope) > HEAD_BYTES:
            return JSONResponse({"detail": f"the URL and headers exceed {HEAD_BYTES:,} bytes"}, 400)
        headers = Headers(scope=scope)
        if self._hosts is not None and not _is_allowed(headers.get("host", ""), self._hosts):
            problem = "this host name is not allowed; start the service with --allow-host NAME"
            return JSONResponse({"detail": problem}, 400)
        is_open = not self._key or scope["path"] == "/health"
        if is_open or secrets.compare_digest(_presented_key(headers), self._key):
            return _encoding_refusal(scope["query_string"])
        # The challenge makes a browser ask for the key.
        challenge = {"WWW-Authenticate": 'Basic realm="clir", charset="UTF-8"'}
        return JSONResponse({"detail": "the API key is missing or wrong"}, 401, challenge)


def _head_bytes(scope: Scope) -> int:
    headers = sum(len(name) + len(value) + len(b": \r\n") for name, value in scope["headers"])
    return len(scope["raw_path"]) + len(scope["query_string"]) + headers


def _encoding_refusal(parameters: bytes) -> Response | None:
    """Refuse invalid UTF-8. Starlette would replace it, and so change the query."""
    try:
        unquote_to_bytes(parameters).decode()
    except UnicodeDecodeError:
        return JSONResponse({"detail": "parameters must be percent-encoded UTF-8"}, 422)
    return None


def _is_allowed(host: str, allowed: Collection[str]) -> bool:
    """Stops DNS rebinding: a web page could point its domain at loopback and read the replies."""
    name = host.lower().partition(":")[0]
    if "." not in name or name.endswith(".localhost") or name in allowed:
        return True
    with suppress(ValueError):
        return bool(ipaddress.ip_address(name))
    return False


def _presented_key(headers: Headers) -> bytes:
    scheme, _, credentials = headers.get("authorization", "").partition(" ")
    if scheme.lower() == "basic" and "x-api-key" not in headers:
        with suppress(ValueError):
            return base64.b64decode(credentials).partition(b":")[2]
    return headers.get("x-api-key", credentials).encode("latin-1")
