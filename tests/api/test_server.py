import json
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from radiofix.cores import usable_cores
from tests.api.bundles import truncate, write_variant
from tests.api.servers import csi_json, free_port, serving, wait_for

SLOW = {
    "amplitudes": [1.0] * 20,
    "noise_w": 1,
    "budget_w": 4,
    "uncertainty": {"amplitude_std": 0.1, "samples": 100_000},
}
FRESH = {"Connection": "close"}  # A new connection each time, so that any worker may take it.


@pytest.mark.parametrize("workers", [1, 2])
def test_a_bad_bundle_stops_the_start_with_the_cause(tmp_path, paper_bundle, workers):
    write_variant(paper_bundle, tmp_path / "site")
    truncate(tmp_path / "site")
    options = ["--models", tmp_path, "--port", str(free_port()), "--workers", str(workers)]
    command = [sys.executable, "-m", "radiofix", "serve", *options]
    result = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert result.returncode == 1
    assert "member-00.onnx does not match its hash" in result.stderr
    assert "Traceback" not in result.stderr


def test_an_empty_folder_is_alive_but_not_ready_until_a_bundle_arrives(tmp_path, paper_bundle):
    with serving(tmp_path, RADIOFIX_MODELS=str(tmp_path)) as server:
        assert server.client.get("/readyz").status_code == 503
        write_variant(paper_bundle, tmp_path / "site")
        wait_for(lambda: server.client.get("/readyz").is_success)


def test_overload_is_refused_while_probes_answer_and_sigterm_finishes_what_was_accepted(
    tmp_path, paper_bundle
):
    with (
        serving(tmp_path, "--models", paper_bundle, "--max-queue", 4) as server,
        ThreadPoolExecutor(12) as callers,
    ):
        calls = [
            callers.submit(server.client.post, "/allocate-power", json=SLOW) for _ in range(12)
        ]
        wait_for(lambda: server.metric("requests_total", code="503"))
        assert server.client.get("/healthz").is_success
        assert 1 <= server.metric("queue_requests") <= 4
        replies = [call.result() for call in calls]
        assert {reply.status_code for reply in replies} == {200, 503}

        accepted = callers.submit(server.client.post, "/allocate-power", json=SLOW)
        wait_for(lambda: server.metric("queue_requests") or accepted.done())
        server.process.terminate()
        assert accepted.result().is_success
        assert server.process.wait(30) == 0


def test_a_port_in_use_stops_the_start(paper_bundle):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        options = ["--models", paper_bundle, "--port", str(taken.getsockname()[1])]
        command = [sys.executable, "-m", "radiofix", "serve", *options]
        result = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert result.returncode != 0
    (line,) = result.stderr.splitlines()
    assert "address already in use; choose another --port" in line


def test_threads_follow_the_cores_and_an_idle_service_is_idle(server, survey):
    server.client.post("/localise", json={"csi": csi_json(survey.csi)})
    process = psutil.Process(server.process.pid)
    before_s = sum(process.cpu_times()[:2])
    time.sleep(1)
    assert sum(process.cpu_times()[:2]) - before_s < 0.05
    assert process.num_threads() <= 2 * usable_cores() + 8


def test_two_workers_count_reload_and_survive_a_death_as_one(tmp_path, paper_bundle, survey):
    site, spares = tmp_path / "models/site", tmp_path / "temporary"
    spares.mkdir()
    first = write_variant(paper_bundle, site)
    body = json.dumps({"csi": csi_json(survey.csi[0])})
    with serving(tmp_path, "--models", site.parent, "--workers", 2, TMPDIR=str(spares)) as server:

        def call():
            return server.client.post("/localise", content=body, headers=FRESH).json()["version"]

        def started():
            return [line["pid"] for line in server.log() if "startup complete" in line["message"]]

        def under_traffic(metric, count):
            versions = set()
            wait_for(lambda: versions.add(call()) or server.metric(metric, model="site") == count)
            return versions

        wait_for(lambda: len(started()) == 2, 120)
        with ThreadPoolExecutor(8) as callers:
            assert set(callers.map(lambda _: call(), range(200))) == {first}
        counts = {server.metric("requests_total", route="/localise") for _ in range(20)}
        assert counts == {200}

        truncate(site)
        assert under_traffic("model_load_failures_total", 2) == {first}
        assert server.metric("model_refused", model="site") == 1

        # Their successors find only a bad bundle in the folder, and must serve the old one still.
        calls = server.metric("requests_total", route="/localise")
        for worker in started():
            psutil.Process(worker).kill()
        wait_for(lambda: len(started()) == 4, 120)
        assert server.metric("requests_total", route="/localise") == calls
        assert call() == first

        last = write_variant(paper_bundle, site, seed=1)
        assert under_traffic("model_loads_total", 4) <= {first, last}
        assert {call() for _ in range(10)} == {last}
        server.process.terminate()
        assert server.process.wait(30) == 0
    assert not list(spares.glob("radiofix*"))
