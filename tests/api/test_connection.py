import json
import socket

import pytest

from tests.api.servers import csi_json


@pytest.fixture
def connection(server):
    with socket.create_connection(("127.0.0.1", server.port), timeout=30) as connected:
        yield connected


def test_a_long_header_is_refused(client, connection):
    assert client.get("/healthz", headers={"X-Padding": "x" * 30_000}).is_success
    connection.sendall(b"GET /healthz HTTP/1.1\r\nX-Padding: " + b"x" * 66_000)
    assert connection.recv(12) == b"HTTP/1.1 400"


def test_continue_head_and_pipelined_requests_are_each_answered_in_order(connection, survey):
    body = json.dumps({"csi": csi_json(survey.csi[0])}).encode()
    post = b"POST /localise HTTP/1.1\r\nContent-Length: %d\r\n" % len(body)
    connection.sendall(post + b"Expect: 100-continue\r\n\r\n")
    assert connection.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
    head = b"HEAD /healthz HTTP/1.1\r\n\r\n"
    connection.sendall(body + head + post + b"Connection: close\r\n\r\n" + body)
    replies = b"".join(iter(lambda: connection.recv(65536), b"")).split(b"HTTP/1.1 200 OK")[1:]
    assert [b"position_m" in reply for reply in replies] == [True, False, True]
