"""Uvicorn's HTTP protocol, with a bound on request heads and with replies sent in one piece."""

import asyncio
from typing import Any

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from clir.server.settings import HEAD_BYTES


class _GatheringTransport:
    """Joins the writes of one turn of the event loop.

    A proxy can retry a request only until it has seen the reply's head. Sent apart from the body,
    the head would turn a crash between the two into a truncated reply.
    """

    def __init__(self, transport: asyncio.Transport) -> None:
        self._transport = transport
        self._pieces: list[bytes] = []

    def write(self, data: bytes) -> None:
        if not self._pieces:
            asyncio.get_running_loop().call_soon(self.flush)
        self._pieces.append(data)

    def flush(self) -> None:
        pieces, self._pieces = self._pieces, []
        if pieces and not self._transport.is_closing():
            self._transport.write(b"".join(pieces))

    def close(self) -> None:
        self.flush()
        self._transport.close()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._transport, name)


class Protocol(HttpToolsProtocol):
    transport: Any
    _head_bytes: int | None = 0  # None while a body is arriving

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        self.transport = _GatheringTransport(transport)

    def data_received(self, data: bytes) -> None:
        if self._head_bytes is not None:
            self._head_bytes += len(data.partition(b"\r\n\r\n")[0])
            if self._head_bytes > HEAD_BYTES:
                self.send_400_response(f"The URL and headers exceed {HEAD_BYTES:,} bytes.")
                return
        super().data_received(data)

    def on_headers_complete(self) -> None:
        self._head_bytes = None
        super().on_headers_complete()

    def on_message_complete(self) -> None:
        self._head_bytes = 0
        super().on_message_complete()

    def on_response_complete(self) -> None:
        self.transport.flush()
        super().on_response_complete()
