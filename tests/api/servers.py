"""Real servers on loopback, and the bodies to send them."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx
import numpy as np
import pytest
from prometheus_client.parser import text_string_to_metric_families


def csi_json(csi):
    return {"real": csi.real.tolist(), "imag": csi.imag.tolist()}


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(condition, timeout_s=30):
    """The condition's first true value."""
    deadline = time.monotonic() + timeout_s
    while not (value := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)
    return value


@dataclass
class Server:
    port: int
    process: subprocess.Popen
    client: httpx.Client
    log_file: Path

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def log(self):
        return [json.loads(line) for line in self.log_file.read_text().split("\n")[:-1]]

    def samples(self):
        """One scrape, on a new connection so that any worker may answer it."""
        text = self.client.get("/metrics", headers={"Connection": "close"}).text
        return [s for family in text_string_to_metric_families(text) for s in family.samples]

    def metric(self, name, **labels):
        """The sum of the series that have these labels."""
        series = (s for s in self.samples() if s.name == f"radiofix_{name}")
        return sum(s.value for s in series if labels.items() <= s.labels.items())

    def answers(self):
        assert self.process.poll() is None, self.log_file.read_text()
        try:
            return self.client.get("/healthz").is_success
        except httpx.TransportError:
            return False


@contextmanager
def serving(scratch, *options, key=None, **variables):
    """Run `radiofix serve` with these options and variables. Its client sends the key."""
    port = free_port()
    log_file = scratch / f"serve-{port}.log"
    command = [sys.executable, "-W", "error", "-m", "radiofix", "serve", "--port", port, *options]
    environment = {**os.environ, "RADIOFIX_API_KEY": key or "", **variables}
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    with (
        log_file.open("w") as log,
        subprocess.Popen(list(map(str, command)), env=environment, stderr=log) as process,
        httpx.Client(
            base_url=f"http://127.0.0.1:{port}", headers=headers, timeout=60, trust_env=False
        ) as client,
    ):
        try:
            server = Server(port, process, client, log_file)
            wait_for(server.answers, 120)
            yield server
        finally:
            process.terminate()


def numbers(fixes):
    """Each fix's position, variances and region's axes, as one row."""
    return np.array(
        [
            [
                *fix["position_m"],
                *fix["variance_m2"]["total"],
                fix["region"]["semi_major_m"],
                fix["region"]["semi_minor_m"],
            ]
            for fix in fixes
        ]
    )


def same_fixes(fixes):
    """To float32 rounding, which the small differences between members magnify."""
    return pytest.approx(numbers(fixes), rel=1e-3, abs=1e-4)
