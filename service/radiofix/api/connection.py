"""uvicorn's HTTP connection, with limits on what a caller can make it read."""

import asyncio
from typing import cast

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

MAX_HEAD_BYTES = 2**16
_DISCARDED_BYTES_PER_S = 400e6


class Connection(HttpToolsProtocol):
    _head_bytes = 0
    _discarding_until_s = 0.0  # One budget for all of a worker's connections.

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._joining = cast(asyncio.Transport, _HeadWithBody(transport))

    def data_received(self, data: bytes) -> None:
        super().data_received(data)
        # A request has a scope from its first byte, and a cycle only once its head is complete.
        if self.cycle is not None and self.cycle.scope is self.scope:
            self._head_bytes = 0
            if len(data) > MAX_HEAD_BYTES and self.cycle.response_complete:
                self._discard_slowly(len(data))
            return
        self._head_bytes += len(data)
        if self._head_bytes > MAX_HEAD_BYTES and not self.transport.is_closing():
            self.send_400_response("The request's URL and headers exceed 64 kB.")

    def on_headers_complete(self) -> None:
        super().on_headers_complete()
        if self.scope["method"] == "POST":  # The gate answers these with one head and one body.
            self.cycle.transport = self._joining

    def _discard_slowly(self, size: int) -> None:
        """The rest of a refused body must be read, or its sender would never see the reply. Read
        at full speed, a few hundred of them would hold up everything else, the probes too."""
        start_s = max(Connection._discarding_until_s, self.loop.time())
        Connection._discarding_until_s = start_s + size / _DISCARDED_BYTES_PER_S
        self.flow.pause_reading()
        self.loop.call_at(start_s, self._read_on)

    def _read_on(self) -> None:
        if self in self.connections:
            self.flow.resume_reading()


class _HeadWithBody:
    """uvicorn writes a reply's head and its body apart: two system calls, and two packets."""

    def __init__(self, transport: asyncio.Transport) -> None:
        self.close, self.is_closing = transport.close, transport.is_closing
        self._write, self._head = transport.write, b""

    def write(self, data: bytes) -> None:
        if self._head or not data.startswith(b"HTTP/1.1 200 "):
            self._write(self._head + data)
            self._head = b""
        else:
            self._head = data
