"""HTTP requests, as far as they have arrived. httptools does the parsing."""

from collections import deque
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from urllib.parse import quote, unquote

from httptools import HttpParserError, HttpParserUpgrade, HttpRequestParser, parse_url

from radiofix.api.replies import HttpError

MAX_HEAD_BYTES = 2**16
_SMALLEST_CHUNK = 1024  # Kept apart, chunks of a few bytes would take twenty times their size.

More = Callable[[], Awaitable[None]]
"""Waits until the connection has added to a request that is not yet whole."""


@dataclass(slots=True)
class Request:
    method: str
    path: str
    query: bytes
    headers: dict[bytes, bytes]  # Their names are in lower case.
    keep_alive: bool
    chunks: list[bytes] = field(default_factory=list)  # Of the body
    size: int = 0  # The bytes of body that have arrived
    whole: bool = False
    fault: str | None = None  # Why the rest cannot be read

    def check(self) -> None:
        if self.fault:
            raise HttpError(400, self.fault)


class Requests:
    """The bytes of one connection, as requests. The methods named `on_` are the parser's calls."""

    def __init__(self) -> None:
        self.waiting: deque[Request] = deque()  # Each joins as soon as its head is complete.
        self._parser = HttpRequestParser(self)
        self._url = b""
        self._headers: dict[bytes, bytes] = {}
        self._head_bytes = 0  # Since the last head or piece of body, so trailers count too.

    def feed(self, data: bytes) -> None:
        self._head_bytes += len(data)
        while data:
            try:
                self._parser.feed_data(data)
            except HttpParserError:
                self._fail("the request is not valid HTTP/1.1")
            except HttpParserUpgrade as upgrade:
                data = self._decline_upgrade(data[upgrade.args[0] :])
                continue
            break
        if self._head_bytes > MAX_HEAD_BYTES:
            self._fail("the request's URL and headers exceed 64 kB")

    def end(self) -> None:
        """No more bytes will come, so the last request that waits is the connection's last."""
        if not self.waiting:
            return
        self.waiting[-1].keep_alive = False
        if not self.waiting[-1].whole:
            self._fail("the client left before it had sent the body")

    def close(self) -> None:
        self.end()
        del self._parser  # It refers back to us, and only the garbage collector would see that.

    def on_url(self, part: bytes) -> None:
        self._url += part

    def on_header(self, name: bytes, value: bytes) -> None:
        self._headers[name.lower()] = value.rstrip(b" \t")

    def on_headers_complete(self) -> None:
        parser, url = self._parser, parse_url(self._url)
        method, path = parser.get_method().decode(), unquote(url.path.decode("ascii"))
        keep_alive = parser.should_keep_alive() and parser.get_http_version() == "1.1"
        self.waiting.append(Request(method, path, url.query or b"", self._headers, keep_alive))
        self._url, self._headers, self._head_bytes = b"", {}, 0

    def on_body(self, chunk: bytes) -> None:
        request, self._head_bytes = self.waiting[-1], 0
        request.size += len(chunk)
        if request.chunks and len(request.chunks[-1]) < _SMALLEST_CHUNK:
            request.chunks[-1] += chunk
        else:
            request.chunks.append(chunk)

    def on_message_complete(self) -> None:
        self.waiting[-1].whole = True
        self._headers.clear()  # Trailers, which must not pass for the next request's headers.

    def _decline_upgrade(self, rest: bytes) -> bytes:
        """Java's client offers HTTP/2 by default, and the parser then skips the body. Returns the
        request as it would be without the offer, to be read again."""
        request = self.waiting.pop()
        if request.method == "CONNECT":
            self._fail("the service opens no tunnels")
            return b""
        request.headers.pop(b"upgrade", None)
        target = quote(request.path).encode() + b"?" + request.query
        version = self._parser.get_http_version()
        line = b"%b %b HTTP/%b" % (request.method.encode(), target, version.encode())
        self._parser = HttpRequestParser(self)
        return b"\r\n".join([line, *map(b": ".join, request.headers.items()), b"", rest])

    def _fail(self, cause: str) -> None:
        """The refusal takes its turn after the requests that came whole, and is the last reply."""
        if not self.waiting or self.waiting[-1].whole:
            self.waiting.append(Request("", "", b"", {}, keep_alive=False))
        request = self.waiting[-1]
        request.fault, request.whole, request.keep_alive = cause, True, False
