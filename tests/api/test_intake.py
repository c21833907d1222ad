import gzip
import json
import socket
import zlib
from contextlib import ExitStack, contextmanager

import numpy as np
import orjson
import psutil
import pytest

from tests.api.servers import csi_json, serving, wait_for

MB = 2**20


@pytest.fixture(scope="module")
def body(survey):
    return json.dumps({"csi": csi_json(survey.csi[0])}).encode()


@contextmanager
def started_upload(server, length, sent=b""):
    with socket.create_connection(("127.0.0.1", server.port), timeout=30) as connection:
        head = f"POST /localise HTTP/1.1\r\nHost: test\r\nContent-Length: {length}\r\n\r\n"
        connection.sendall(head.encode() + sent)
        yield connection


def test_a_body_declared_too_large_is_refused_before_it_is_sent(server):
    with started_upload(server, 100 * MB) as connection:
        assert connection.recv(12) == b"HTTP/1.1 413"


def test_chunked_and_compressed_bodies_are_cut_off_at_the_limit(server):
    process = psutil.Process(server.process.pid)
    before = process.memory_info().rss
    chunked = server.client.post("/localise", content=(b" " * MB for _ in range(100)))
    squeezed = gzip.compress(b" " * 100 * MB, 1)
    zipped = server.client.post("/localise", content=squeezed, headers={"Content-Encoding": "gzip"})
    assert (chunked.status_code, zipped.status_code) == (413, 413)
    assert "16 MB" in zipped.json()["detail"]
    assert process.memory_info().rss - before < 60 * MB
    assert server.metric("queue_bytes") == server.metric("queue_requests") == 0


@pytest.mark.parametrize(
    ("encoding", "compress", "status"),
    [
        ("gzip", gzip.compress, 200),
        ("deflate", zlib.compress, 200),
        ("gzip", lambda body: gzip.compress(body)[:-5], 400),
        ("gzip", bytes, 400),
        ("br", bytes, 415),
    ],
)
def test_content_encodings(client, body, encoding, compress, status):
    reply = client.post("/localise", content=compress(body), headers={"Content-Encoding": encoding})
    assert reply.status_code == status


def test_stalled_uploads_keep_no_one_out_until_their_bytes_fill_the_queue(
    tmp_path, paper_bundle, body
):
    options = ("--models", paper_bundle, "--max-queue", 1, "--max-body-mb", 1)
    with serving(tmp_path, *options) as server, ExitStack() as uploads:
        for held in range(1, 9):
            assert server.client.post("/localise", content=body).is_success
            uploads.enter_context(started_upload(server, MB, b" " * (MB - 1)))
            wait_for(lambda held=held: server.metric("queue_bytes") == held * (MB - 1))
        refused = server.client.post("/localise", content=body)
        assert (refused.status_code, refused.headers["retry-after"]) == (503, "1")
        assert server.client.get("/readyz").is_success
        uploads.close()
        wait_for(lambda: server.metric("queue_bytes") == 0)
        assert server.client.post("/localise", content=body).is_success


def test_memory_stays_flat_after_the_largest_batch(server):
    def locate(samples):
        parts = [[1e-5] * 32] * samples
        body = orjson.dumps({"csi": {"real": parts, "imag": parts}})
        assert server.client.post("/localise", content=body).is_success
        return psutil.Process(server.process.pid).memory_info().rss

    high_water = max(locate(4096) for _ in range(3))
    sizes = np.exp(np.random.default_rng(0).uniform(0, np.log(4096), 150)).astype(int)
    for size in sizes:
        locate(size)
    wait_for(lambda: locate(1) < high_water + 10 * MB, 5)
