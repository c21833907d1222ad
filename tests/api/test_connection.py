import asyncio
import json
import re
import socket
from contextlib import suppress

import psutil
import pytest
from uvicorn import Config
from uvicorn.server import ServerState

from radiofix.api.app import create_app
from radiofix.api.connection import Connection
from radiofix.settings import Settings
from tests.api.servers import csi_json, serving, wait_for

HEALTH = b"GET /healthz HTTP/1.1\r\n\r\n"
CHUNKED = b"POST /localise HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n"


@pytest.fixture
def connection(server):
    with socket.create_connection(("127.0.0.1", server.port), timeout=30) as connected:
        yield connected


@pytest.fixture(scope="module")
def body(survey):
    return json.dumps({"csi": csi_json(survey.csi[0])}).encode()


def post(body, *headers):
    lines = [b"POST /localise HTTP/1.1", b"Content-Length: %d" % len(body), *headers, b"", body]
    return b"\r\n".join(lines)


def until_closed(connection):
    return b"".join(iter(lambda: connection.recv(65536), b""))


def statuses(replies):
    return [int(code) for code in re.findall(rb"HTTP/1\.1 (\d{3}) ", replies)]


def test_a_long_header_is_refused(client, connection):
    assert client.get("/healthz", headers={"X-Padding": "x" * 30_000}).is_success
    connection.sendall(b"GET /healthz HTTP/1.1\r\nX-Padding: " + b"x" * 66_000)
    assert connection.recv(12) == b"HTTP/1.1 400"


def test_continue_head_and_pipelined_requests_are_each_answered_in_order(connection, body):
    connection.sendall(post(body, b"Expect: 100-continue").removesuffix(body))
    assert connection.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
    head = b"HEAD /healthz HTTP/1.1\r\n\r\n"
    connection.sendall(body + head + post(body, b"Connection: close"))
    replies = until_closed(connection).split(b"HTTP/1.1 ")[1:]
    assert [b"position_m" in reply for reply in replies] == [True, False, True]
    assert replies[1].endswith(b"\r\n\r\n")


def test_a_request_may_arrive_a_byte_at_a_time_and_its_trailers_are_dropped(connection, body):
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    chunks = b"".join(b"1\r\n%c\r\n" % byte for byte in body)
    for byte in CHUNKED + chunks + b"0\r\nX-Request-ID: trailer\r\n\r\n":
        connection.send(bytes([byte]))
    connection.sendall(b"GET /health%7A?why HTTP/1.0\r\n\r\n")
    replies = until_closed(connection)
    assert statuses(replies) == [200, 200]
    assert b"trailer" not in replies


@pytest.mark.parametrize(
    ("sent", "cause"),
    [
        (b"\x16\x03\x01 not HTTP", b"not valid"),
        (CHUNKED + b"zz\r\n", b"not valid"),
        (CHUNKED + b"0\r\nX-Padding: " + b"x" * 400_000, b"64 kB"),
        (post(b"{}", b"Transfer-Encoding: chunked"), b"not valid"),
        (b"CONNECT /healthz HTTP/1.1\r\n\r\n", b"no tunnels"),
    ],
    ids=["garbage", "bad-chunk", "endless-trailer", "two-lengths", "tunnel"],
)
def test_what_cannot_be_read_is_refused_in_its_turn_and_ends_the_connection(
    connection, body, sent, cause
):
    replies = b""
    with suppress(ConnectionError):  # Closing with some of it unread resets the connection.
        connection.sendall(post(body) + sent)
    with suppress(ConnectionError):
        while part := connection.recv(65536):
            replies += part
    assert statuses(replies) == [200, 400]
    assert cause in replies


def test_an_offer_of_http2_is_answered_in_http1(connection, body):
    offer = post(body, b"Connection: Upgrade, HTTP2-Settings", b"Upgrade: h2c")
    empty_offer = post(body, b"Connection: Upgrade", b"Upgrade:")
    connection.sendall(offer + empty_offer + post(body, b"Connection: close"))
    assert statuses(until_closed(connection)) == [200, 200, 200]


def test_an_offer_made_in_http_1_0_still_ends_the_connection(connection, body):
    connection.sendall(
        post(body, b"Connection: Upgrade", b"Upgrade: h2c").replace(b"1.1", b"1.0", 1)
    )
    assert b"connection: close" in connection.recv(65536)


@pytest.mark.parametrize(
    "cut_short", [b"", HEALTH[:-2], post(b"{}")[:-1]], ids=["no", "head", "body"]
)
def test_a_caller_that_closes_its_side_after_sending_gets_its_replies(connection, body, cut_short):
    connection.sendall(post(body) + b"GET / HTTP/1.1\r\n\r\n" + cut_short)
    connection.shutdown(socket.SHUT_WR)
    assert statuses(until_closed(connection))[:2] == [200, 200]


def test_a_refusal_in_place_of_continue_ends_the_connection(connection):
    """The caller may now hold its body back, and its next request would be taken for that."""
    head = b"POST /localise HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 99999999\r\n\r\n"
    connection.sendall(head)
    reply = connection.recv(65536)
    assert (statuses(reply), b"connection: close" in reply) == ([413], True)


def test_a_refused_body_is_read_to_its_end_and_the_connection_lives_on(connection, body):
    too_large = b" " * 17 * 2**20
    connection.sendall(post(too_large) + post(body) + post(too_large, b"Connection: close"))
    assert statuses(until_closed(connection)) == [413, 200, 413]


def test_a_caller_that_never_reads_its_replies_is_not_read_either(server, connection):
    process = psutil.Process(server.process.pid)
    before = process.memory_info().rss
    connection.settimeout(1)
    with pytest.raises(TimeoutError):
        connection.sendall(b"GET /openapi.json HTTP/1.1\r\n\r\n" * 1_000_000)
    assert server.client.get("/healthz").is_success
    assert process.memory_info().rss - before < 40 * 2**20


def test_sigterm_closes_idle_connections_and_lets_an_upload_finish(tmp_path, paper_bundle, body):
    with (
        serving(tmp_path, "--models", paper_bundle) as server,
        socket.create_connection(("127.0.0.1", server.port), timeout=30) as idle,
        socket.create_connection(("127.0.0.1", server.port), timeout=30) as uploading,
    ):
        uploading.sendall(post(body)[:-1])
        wait_for(lambda: server.metric("queue_bytes"))
        server.process.terminate()
        assert until_closed(idle) == b""
        uploading.sendall(body[-1:])
        reply = until_closed(uploading)
        assert (statuses(reply), b"connection: close" in reply) == ([200], True)
        assert server.process.wait(30) == 0


@pytest.mark.parametrize(
    ("sent", "expected"),
    [(b"", []), (HEALTH, [200]), (HEALTH[:-2], []), (post(b"{}")[:-1], [408])],
    ids=["silent", "answered", "stalled-head", "stalled-body"],
)
def test_a_connection_that_stalls_is_closed(monkeypatch, paper_bundle, sent, expected):
    monkeypatch.setattr("radiofix.api.connection.IDLE_S", 0.3)
    monkeypatch.setattr("radiofix.api.intake.BODY_TIMEOUT_S", 0.4)
    gate = create_app(Settings(models=paper_bundle, api_key=None))
    config, state = Config(gate, proxy_headers=False, log_config=None, ws="none"), ServerState()
    config.load()

    async def call(near, far):
        near.sendall(sent)
        loop = asyncio.get_running_loop()
        await loop.connect_accepted_socket(lambda: Connection(config, state), far)
        await asyncio.wait_for(asyncio.gather(*state.tasks), 30)

    near, far = socket.socketpair()
    with near:
        asyncio.run(call(near, far))
        assert statuses(until_closed(near)) == expected
    assert not state.connections
    gate.app.state.service.close()
