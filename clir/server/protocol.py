"""An event loop whose servers send the head and the body of a reply in one piece.

A proxy can retry a request only until it has seen the reply's head. Uvicorn writes the head apart
from the body, so a crash between the two would reach the caller as a truncated reply.
"""

import asyncio
from collections.abc import Callable
from typing import Any

try:
    from uvloop import Loop as _BaseLoop
except ImportError:  # there is none for Windows
    from asyncio import SelectorEventLoop as _BaseLoop  # type: ignore[assignment]


class Loop(_BaseLoop):
    """For uvicorn's setting `loop`."""

    async def create_server(
        self, protocol_factory: Callable[[], Any], *arguments: Any, **options: Any
    ) -> Any:
        def wrapped() -> asyncio.Protocol:
            return _JoiningProtocol(protocol_factory())

        return await super().create_server(wrapped, *arguments, **options)


class _JoiningProtocol(asyncio.Protocol):
    """Passes every event on to a protocol, and gives it a `_JoiningTransport`."""

    def __init__(self, protocol: asyncio.Protocol) -> None:
        self._protocol = protocol

    def connection_made(self, transport: Any) -> None:
        joining: Any = _JoiningTransport(transport)
        self._protocol.connection_made(joining)

    def connection_lost(self, error: Exception | None) -> None:
        self._protocol.connection_lost(error)

    def data_received(self, data: bytes) -> None:
        self._protocol.data_received(data)

    def eof_received(self) -> bool | None:
        return self._protocol.eof_received()

    def pause_writing(self) -> None:
        self._protocol.pause_writing()

    def resume_writing(self) -> None:
        self._protocol.resume_writing()


class _JoiningTransport:
    """Joins the writes of one turn of the event loop."""

    def __init__(self, transport: asyncio.Transport) -> None:
        self._transport = transport
        self._pieces: list[bytes] = []

    def write(self, data: bytes) -> None:
        if not self._pieces:
            asyncio.get_running_loop().call_soon(self._flush)
        self._pieces.append(data)

    def close(self) -> None:
        self._flush()
        self._transport.close()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._transport, name)

    def _flush(self) -> None:
        pieces, self._pieces = self._pieces, []
        if pieces and not self._transport.is_closing():
            self._transport.write(b"".join(pieces))
