"""Requests to one cluster: credentials from the environment, retries, and no partial answers."""

import ipaddress
import os
import re
import ssl
import time
import weakref
from collections.abc import Callable, Iterable, Iterator
from typing import Any
from urllib.parse import urlsplit

import orjson

from clir.errors import InputError, ServiceError, import_extra

Json = dict[str, Any]

# Overloaded, or a node is away.
PASSING = frozenset({429, 502, 503, 504})
# Seconds before each further attempt. A search has someone waiting for it; a bulk load has not.
SEARCH_WAITS = (0.1, 0.5, 2.0)
BULK_WAITS = (0.1, 0.5, 2.0, 5.0, 15.0, 30.0, 60.0)
_TIMEOUT = 60.0
_CONNECTIONS = 32
# No wildcard, comma or leading underscore, which would address other indexes or an API.
_NAME = re.compile(r"[a-z0-9][a-z0-9._-]{0,199}")
_FORM = "an OpenSearch address is http(s)://HOST:PORT/NAME, with a NAME of a-z, 0-9, '.', '_', '-'"


class Refused(ServiceError):
    """A reply with an error status; 0 if there was no reply."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class Client:
    def __init__(self, address: str) -> None:
        self._library = import_extra("opensearchpy", "opensearch")
        # The address is shown in messages and saved beside runs.
        if "@" in address:
            raise InputError(
                "put OpenSearch credentials in OPENSEARCH_USERNAME and OPENSEARCH_PASSWORD,"
                " not in the address"
            )
        try:
            url = urlsplit(address)
            secure = url.scheme == "https"
            host, port = url.hostname, url.port or (443 if secure else 80)
        except ValueError:
            raise InputError(_FORM) from None
        prefix, _, self.name = url.path.rstrip("/").rpartition("/")
        if not host or url.query or url.fragment or not _NAME.fullmatch(self.name):
            raise InputError(_FORM)
        self.address, self._timeout = address, _timeout()
        self._connection = self._library.Urllib3HttpConnection(
            host,
            port,
            http_auth=_credentials(may_send=secure or _is_loopback(host)),
            use_ssl=secure,
            ssl_context=_tls() if secure else None,
            url_prefix=prefix,
            timeout=self._timeout,
            pool_maxsize=_CONNECTIONS,
        )
        weakref.finalize(self, self._connection.close)

    def request(self, method: str, path: str, body: Json | bytes | None = None) -> Json:
        """For requests that are safe to repeat."""
        return self.retrying(lambda: self.once(method, path, body))

    def retrying(self, attempt: Callable[[], Any], waits: Iterable[float] | None = None) -> Any:
        for wait in SEARCH_WAITS if waits is None else waits:
            try:
                return attempt()
            except Refused as error:
                if error.status and error.status not in PASSING:
                    raise
            time.sleep(wait)
        return attempt()

    def once(self, method: str, path: str, body: Json | bytes | None = None) -> Json:
        """Bytes are sent as lines of JSON."""
        kind = "application/x-ndjson" if isinstance(body, bytes) else "application/json"
        data = orjson.dumps(body) if isinstance(body, dict) else body
        errors = self._library.exceptions
        try:
            _, _, text = self._connection.perform_request(
                method, path, body=data, headers={"content-type": kind}
            )
            reply = orjson.loads(text)
        except errors.SSLError as error:
            hint = "a private authority's certificate goes in OPENSEARCH_CA_CERTS"
            raise self.error(f"TLS failed ({hint}): {error.error}") from error
        except errors.ConnectionTimeout as error:
            problem = f"no reply in {self._timeout:g} s; OPENSEARCH_TIMEOUT sets this limit"
            raise self.refusal(0, problem) from error
        except errors.ConnectionError as error:
            raise self.refusal(0, f"no answer: {error.error}") from error
        except errors.AuthenticationException as error:
            problem = "not signed in; check OPENSEARCH_USERNAME and OPENSEARCH_PASSWORD"
            raise self.refusal(401, problem) from error
        except errors.TransportError as error:
            cause = error.info.get("error") if isinstance(error.info, dict) else None
            status = error.status_code
            raise self.refusal(status, cause or f"HTTP status {status}") from error
        except orjson.JSONDecodeError:
            reply = None
        if not isinstance(reply, dict):
            raise self.error("the reply is not OpenSearch's")
        return reply

    def items(self, reply: Json, key: str, count: int) -> list[Json]:
        """The answers to a request of `count` parts."""
        if len(found := reply.get(key, ())) != count:
            raise self.error(f"answered {len(found)} of the {count} parts of a request")
        return found

    def whole(self, answers: Iterable[Json]) -> Iterator[Json]:
        """The answers, unless one failed, timed out, or lacks a shard."""
        for answer in answers:
            if "error" in answer:
                # Only the parts of a multi-search have a status of their own.
                is_gone = "index_not_found_exception" in describe(answer["error"])
                raise self.refusal(answer.get("status", 404 if is_gone else 503), answer["error"])
            if answer.get("timed_out") or answer.get("terminated_early"):
                raise self.refusal(
                    504, "the search timed out on the server, so hits may be missing"
                )
            shards = answer.get("_shards")
            if shards and (shards["failed"] or shards["successful"] < shards["total"]):
                causes = [describe(failure["reason"]) for failure in shards.get("failures", ())]
                problem = f"only {shards['successful']} of {shards['total']} shards answered"
                raise self.refusal(503, ": ".join([problem, *causes[:1]]))
            yield answer

    def error(self, problem: str) -> ServiceError:
        return ServiceError(f"{self.address}: {problem}")

    def refusal(self, status: int, cause: Json | str) -> Refused:
        return Refused(f"{self.address}: {describe(cause)}", status)


def describe(cause: Json | str) -> str:
    """An error of the server's, in one line."""
    if isinstance(cause, dict):
        root = (cause.get("root_cause") or [cause])[0]
        cause = f"{root.get('reason')} ({root.get('type')})"
    return " ".join(str(cause).split())[:400]


def json_lines(values: Iterable[Json]) -> bytes:
    return b"".join(orjson.dumps(value, option=orjson.OPT_APPEND_NEWLINE) for value in values)


def _credentials(may_send: bool) -> tuple[str, str] | None:
    user, password = map(os.environ.get, ("OPENSEARCH_USERNAME", "OPENSEARCH_PASSWORD"))
    if not (user or password):
        return None
    if not (user and password):
        raise InputError("set both OPENSEARCH_USERNAME and OPENSEARCH_PASSWORD, or neither")
    if not may_send:
        raise InputError("OPENSEARCH_PASSWORD would travel in the clear; use an https:// address")
    # urllib3 sends Latin-1, and the server reads UTF-8.
    return user.encode().decode("latin-1"), password.encode().decode("latin-1")


def _tls() -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=os.environ.get("OPENSEARCH_CA_CERTS") or None)
        if certificate := os.environ.get("OPENSEARCH_CLIENT_CERT"):
            context.load_cert_chain(certificate, os.environ.get("OPENSEARCH_CLIENT_KEY") or None)
    except OSError as error:
        names = "OPENSEARCH_CA_CERTS, OPENSEARCH_CLIENT_CERT or OPENSEARCH_CLIENT_KEY"
        raise InputError(f"cannot load {names}: {error.strerror}") from error
    return context


def _timeout() -> float:
    setting = os.environ.get("OPENSEARCH_TIMEOUT") or str(_TIMEOUT)
    if not re.fullmatch(r"[0-9]{1,6}(\.[0-9]+)?", setting) or not float(setting):
        raise InputError(
            f"OPENSEARCH_TIMEOUT must be a positive number of seconds, not {setting!r}"
        )
    return float(setting)


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
