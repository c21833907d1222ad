"""One caller's HTTP/1.1 connection: the gate answers its requests, each in turn.

It stands in for uvicorn's own, whose task, scope, messages and timer for every request cost as
much as the gate, a route and the batcher together.
"""

import asyncio
import math
from contextlib import closing
from http import HTTPStatus
from time import monotonic
from typing import Any, cast

from uvicorn import Config
from uvicorn.server import ServerState

from radiofix.api.replies import Reply
from radiofix.api.request import Request, Requests

IDLE_S = 75  # Longer than load balancers wait, so that they close first.
_DISCARDED_BYTES_PER_S = 400e6
_STATUS_LINES = {code.value: f"HTTP/1.1 {code} {code.phrase}".encode() for code in HTTPStatus}


class Connection(asyncio.Protocol):
    """The socket is read only while `_serve` waits for it, so a caller cannot fill the memory."""

    _discarding_until_s = 0.0  # One budget for all of a worker's connections.

    def __init__(self, config: Config, server_state: ServerState, **_: Any) -> None:
        self._gate, self._server = config.loaded_app, server_state
        self._loop = asyncio.get_running_loop()
        self._requests = Requests()
        # Pending only while `_serve` waits for more bytes.
        self._arrival: asyncio.Future[None] = self._loop.create_future()
        self._writable = asyncio.Event()
        self._idle_since_s = monotonic()  # Infinite while the gate has a request.

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._writable.set()
        self._close_if_idle()
        # uvicorn shuts these connections down on SIGTERM, and then waits for these tasks.
        self._server.connections.add(cast(Any, self))
        self._server.tasks.add(task := self._loop.create_task(self._serve()))
        task.add_done_callback(self._server.tasks.discard)

    def data_received(self, data: bytes) -> None:
        self._requests.feed(data)
        if self._arrival.done():
            self._transport.pause_reading()
        else:
            self._arrival.set_result(None)

    def eof_received(self) -> bool:
        """A caller may close its side once it has sent. Ours stays open while replies are owed."""
        self._requests.end()
        self._wake()
        return bool(self._requests.waiting)

    def pause_writing(self) -> None:
        self._writable.clear()

    def resume_writing(self) -> None:
        self._writable.set()

    def connection_lost(self, _: Exception | None) -> None:
        self._server.connections.discard(cast(Any, self))
        self._timer.cancel()
        self._requests.close()
        self._writable.set()
        self._wake()

    def shutdown(self) -> None:
        """uvicorn's call on SIGTERM: finish the request in hand, if there is one, and close."""
        waiting = self._requests.waiting
        if self._idle_since_s == math.inf or (waiting and waiting[0].whole):
            waiting[0].keep_alive = False
        else:
            self._transport.close()

    async def _serve(self) -> None:
        waiting = self._requests.waiting
        with closing(self._transport):
            while not self._transport.is_closing():
                if not waiting:
                    await self._more()
                    continue
                self._idle_since_s = math.inf
                self._send(waiting[0], await self._gate.reply(waiting[0], self._more_body))
                self._idle_since_s = monotonic()
                while not waiting[0].whole:
                    await self._discard(waiting[0])
                if not waiting.popleft().keep_alive:
                    return
                if waiting or not self._writable.is_set():
                    await asyncio.sleep(0)  # Other callers get a turn between pipelined requests.
                    await self._writable.wait()

    def _wake(self) -> None:
        if not self._arrival.done():
            self._arrival.set_result(None)

    def _more(self) -> "asyncio.Future[None]":
        self._transport.resume_reading()
        self._arrival = self._loop.create_future()
        return self._arrival

    def _more_body(self) -> "asyncio.Future[None]":
        if self._requests.waiting[0].headers.pop(b"expect", b"").lower() == b"100-continue":
            self._write(b"HTTP/1.1 100 Continue\r\n\r\n")
        return self._more()

    def _send(self, request: Request, reply: Reply) -> None:
        headers = [*self._server.default_headers, *reply.headers]
        if not request.whole and b"expect" in request.headers:
            request.keep_alive = False  # It never got its 100, so its body may or may not follow.
        if not request.keep_alive:
            headers.append((b"connection", b"close"))
        body = b"" if request.method == "HEAD" else reply.body
        lines = [_STATUS_LINES[reply.status], *map(b": ".join, headers), b"", body]
        self._write(b"\r\n".join(lines))

    def _write(self, data: bytes) -> None:
        if not self._transport.is_closing():
            self._transport.write(data)

    async def _discard(self, request: Request) -> None:
        """The rest of a refused body must be read, or its sender would never see the reply. Read
        at full speed, a few hundred of them would hold up everything else, the probes too."""
        now_s, size = monotonic(), sum(map(len, request.chunks))
        request.chunks.clear()
        until_s = max(now_s, Connection._discarding_until_s) + size / _DISCARDED_BYTES_PER_S
        Connection._discarding_until_s = until_s
        await asyncio.sleep(until_s - now_s)
        if not (request.whole or request.chunks):
            await self._more()

    def _close_if_idle(self) -> None:
        """Idle is also a head that never ends, or a reply that is never read."""
        left_s = min(IDLE_S, self._idle_since_s + IDLE_S - monotonic())
        if left_s > 0:
            self._timer = self._loop.call_later(left_s, self._close_if_idle)
        else:
            self._transport.abort()
