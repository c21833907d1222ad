"""Taking a request in: the bounded queue, and the limits on a body."""

import asyncio
import zlib

from radiofix.api.monitoring.metrics import Metrics
from radiofix.api.replies import HttpError, overloaded
from radiofix.api.request import More, Request
from radiofix.settings import Settings

BODY_TIMEOUT_S = 60
_LARGEST_BODIES_HELD = 8
_LARGE_BODY_BYTES = 2**16
_WINDOW_BITS = {b"gzip": 16 + zlib.MAX_WBITS, b"deflate": zlib.MAX_WBITS}


class Queue:
    """What a worker has accepted and not yet answered, bounded in number and in bytes."""

    def __init__(self, settings: Settings, metrics: Metrics) -> None:
        self.max_body_bytes = settings.max_body_bytes
        self._max_requests = settings.max_queue
        self._max_bytes = _LARGEST_BODIES_HELD * settings.max_body_bytes
        self._requests, self._bytes = metrics.queued_requests, metrics.queued_bytes
        self._one_per_turn = asyncio.Lock()

    def check_room(self, size: int) -> None:
        if self._requests[0] >= self._max_requests or self._bytes[0] + size > self._max_bytes:
            raise overloaded()

    async def turn_to_read(self) -> None:
        """One upload goes on in each turn of the event loop. Hundreds in one turn would keep
        everything else waiting, the probes too."""
        async with self._one_per_turn:
            await asyncio.sleep(0)

    def change(self, requests: int, size: int) -> None:
        self._requests[0] += requests
        self._bytes[0] += size


class Ticket:
    """One request's share of the queue. It is charged for bytes as they arrive and takes a place
    only once it is whole, so that a client that stalls keeps no one out."""

    __slots__ = ("_places", "_queue", "_size")

    def __init__(self, queue: Queue) -> None:
        self._queue = queue
        self._places = self._size = 0

    async def read(self, request: Request, more: More) -> bytes:
        if not request.whole:
            await self._wait_for_rest(request, more)
        self._check_size(request.size)
        self.hold(request.size, 1)
        body = b"".join(request.chunks)
        request.chunks.clear()
        return body

    def hold(self, size: int, places: int = 0) -> None:
        """Bring this request's share to so many bytes, and add `places` to it.

        Without room it is refused, unless it has its place already and is only being decompressed.
        """
        if places or not self._places:
            self._queue.check_room(size - self._size)
        self._queue.change(places, size - self._size)
        self._places += places
        self._size = size

    def release(self) -> None:
        self._queue.change(-self._places, -self._size)

    async def _wait_for_rest(self, request: Request, more: More) -> None:
        declared = int(request.headers.get(b"content-length", 0))
        self._check_size(declared)
        self._queue.check_room(declared)
        try:
            async with asyncio.timeout(BODY_TIMEOUT_S):
                while not request.whole:
                    self._check_size(request.size)
                    self.hold(request.size)
                    await more()
                    if request.size > _LARGE_BODY_BYTES and not request.whole:
                        await self._queue.turn_to_read()
        except TimeoutError:
            raise HttpError(408, f"the body did not arrive within {BODY_TIMEOUT_S} s") from None
        request.check()

    def _check_size(self, size: int) -> None:
        if size > self._queue.max_body_bytes:
            raise _too_large(self._queue.max_body_bytes)


def decompress(body: bytes, encoding: bytes, max_bytes: int) -> bytes:
    """Undo a Content-Encoding, stopping as soon as the result is too large."""
    if encoding not in _WINDOW_BITS:
        accepted = [(b"accept-encoding", b", ".join(_WINDOW_BITS))]
        raise HttpError(415, "Content-Encoding must be gzip or deflate, or left out", accepted)
    stream = zlib.decompressobj(_WINDOW_BITS[encoding])
    damaged = HttpError(400, f"the body is not one whole {encoding.decode()} stream")
    try:
        plain = stream.decompress(body, max_bytes + 1)
    except zlib.error:
        raise damaged from None
    if len(plain) > max_bytes:
        raise _too_large(max_bytes)
    if not stream.eof or stream.unused_data:
        raise damaged
    return plain


def _too_large(max_bytes: int) -> HttpError:
    return HttpError(
        413, f"the body is larger than {max_bytes >> 20} MB; send fewer samples in each request"
    )
