"""A server on some cores, and wrk on the last one. Everything stays on 127.0.0.1."""

import json
import os
import socket
import subprocess
import time
from collections import Counter
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import httpx
import psutil

CORES = sorted(os.sched_getaffinity(0))
QUIET = {"ORT_DISABLE_TELEMETRY": "1", "OTEL_SDK_DISABLED": "true", "OPENBLAS_NUM_THREADS": "1"}

_SCRIPT = """
wrk.method, wrk.body = "POST", io.open([[{body}]], "rb"):read("*a")
done = function(summary, latency)
  local e = summary.errors
  io.write(string.format("\\n[%d, %d, %d, %d, %d]", summary.requests, summary.duration,
    e.connect + e.read + e.write + e.status + e.timeout,
    latency:percentile(50), latency:percentile(99)))
end
"""


class Result(NamedTuple):
    per_s: float  # Answered requests
    cpu_us: float  # Of the server's processes, for each of them
    p50_ms: float
    p99_ms: float
    failed: int


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@dataclass
class Running:
    process: psutil.Popen
    client: httpx.Client
    scratch: Path

    def family(self):
        return [self.process, *self.process.children(recursive=True)]

    def send(self, call):
        return self.client.post(call.path, content=call.body, headers=call.headers)

    def wait_until(self, request):
        """Repeat a request until it succeeds, and return the reply."""
        deadline = time.monotonic() + 180
        while self.process.poll() is None and time.monotonic() < deadline:
            with suppress(httpx.TransportError):
                if (reply := request()).is_success:
                    return reply
            time.sleep(0.02)
        raise SystemExit(
            f"the server did not answer:\n{(self.scratch / 'log').read_text()[-3000:]}"
        )

    def wrk(self, call, connections, seconds):
        body, script = self.scratch / "body", self.scratch / "post.lua"
        body.write_bytes(call.body)
        script.write_text(_SCRIPT.format(body=body))
        command = ["wrk", "-t1", f"-c{connections}", f"-d{seconds}s", "--timeout=30s", "-s", script]
        headers = [f"--header={name}: {value}" for name, value in call.headers.items()]
        cpu_s = Counter({p.pid: sum(p.cpu_times()[:2]) for p in self.family()})
        output = subprocess.check_output(
            [*_on(CORES[-1:]), *command, *headers, str(self.client.base_url.join(call.path))]
        )
        used_s = sum(sum(p.cpu_times()[:2]) - cpu_s[p.pid] for p in self.family())
        requests, us, failed, p50_us, p99_us = json.loads(output.splitlines()[-1])
        done = max(requests - failed, 1)
        return Result(done / us * 1e6, used_s / done * 1e6, p50_us / 1e3, p99_us / 1e3, failed)


@contextmanager
def running(command, port, scratch, cores=CORES[:1], **variables):
    environment = {**os.environ, **QUIET, **{k: str(v) for k, v in variables.items()}}
    with (
        (scratch / "log").open("w") as log,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=60) as client,
    ):
        command = [*_on(cores), *map(str, command)]
        process = psutil.Popen(command, env=environment, cwd=scratch, stdout=log, stderr=log)
        server = Running(process, client, scratch)
        try:
            yield server
        finally:
            family = server.family() if process.poll() is None else []
            with suppress(psutil.NoSuchProcess):
                process.terminate()
            for straggler in psutil.wait_procs(family, timeout=3)[1]:
                with suppress(psutil.NoSuchProcess):
                    straggler.kill()


def _on(cores):
    return ["taskset", "-c", ",".join(map(str, cores))]
