"""Two workers under valid and bad requests, through 20 reloads and the death of a worker.

    python -m benchmarks.soak [BUNDLE] [--minutes 10] [--rate 50]

Each good reload moves the model's origin, so an answer under the wrong version is a wrong answer.
Every fourth reload is corrupt. Exits 1 on a wrong answer, a valid call that fails other than on
the killed worker's connections, a reload slower than 10 s, or memory that grows by a tenth.
"""

import argparse
import gzip
import shutil
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import numpy as np
import psutil
from rich.progress import track

from benchmarks.serving import wire
from radiofix import Localiser
from radiofix.files.bundle import pack_arrays, read_bundle, write_bundle
from radiofix.localisation.localiser import PROBES_FILE
from tests.api.bundles import truncate
from tests.api.servers import serving, wait_for

RELOADS, CALLERS, KEY = 20, 8, "soak"
BAD = [
    (b'{"csi": {"real": [NaN], "imag": [1]}}', {}, 400),
    (b'{"csi": {"real": [[1, 2], [3]], "imag": [true]}}', {}, 422),
    (b'{"csi": {"real": [1, 2, 3], "imag": [1, 2, 3]}}', {}, 422),
    (b'{"model": "nowhere", "csi": {"real": [1], "imag": [1]}}', {}, 404),
    (b"\xff" * 100_000, {}, 400),
    (b"{}", {"Authorization": "Bearer wrong"}, 401),
    (gzip.compress(bytes(20_000_000)), {"Content-Encoding": "gzip"}, 413),
]


class Soak:
    def __init__(self, source, site):
        self.source, self.site, localiser = read_bundle(source), site, Localiser.load(source)
        self.csi = localiser.probes.csi
        self.position_m = localiser.locate(self.csi).position_m
        self.shift_m, self.stop, self.killed_s = {}, threading.Event(), None

    def publish(self, shift_m):
        probes = self.source.arrays(PROBES_FILE)
        probes["position_m"] = probes["position_m"] + shift_m
        origin_m = [axis + shift_m for axis in self.source.card["origin_m"]]
        files = {**self.source.files, PROBES_FILE: pack_arrays(**probes)}
        bundle = replace(self.source, card={**self.source.card, "origin_m": origin_m}, files=files)
        self.shift_m[bundle.version] = shift_m
        write_bundle(bundle, self.site)

    def publish_corrupt(self):
        draft = self.site.with_name(".corrupt")
        write_bundle(self.source, draft)
        truncate(draft)
        shutil.rmtree(self.site)
        draft.rename(self.site)

    def call(self, client, rng):
        """One request, and whether its answer was right."""
        kind = rng.choice(
            ["json", "binary", "power", "bad", "nan"], p=[0.35, 0.35, 0.1, 0.15, 0.05]
        )
        closing = {"Connection": "close"} if rng.random() < 0.02 else {}
        if kind == "bad":
            body, headers, status = BAD[rng.integers(len(BAD))]
            reply = client.post("/localise", content=body, headers=headers | closing)
            return "bad", reply, reply.status_code == status and len(reply.content) < 2000
        if kind == "power":
            body = {"power_gains": [1, 1 / 4, 1 / 6, 1 / 3], "noise_w": 1, "budget_w": 10}
            reply = client.post("/allocate-power", json=body, headers=closing)
            power_w = reply.json()["allocations"][0]["power_w"] if reply.is_success else np.nan
            return "valid", reply, np.allclose(power_w, [5, 2, 0, 3])
        rows = rng.integers(
            len(self.csi), size=rng.choice([1, 4, 40, 500], p=[0.7, 0.2, 0.08, 0.02])
        )
        csi = self.csi[rows] * np.float32(np.nan if kind == "nan" else 1)
        call = wire.localise(csi) if kind == "json" else wire.v2_binary(self.site.name, csi)
        reply = client.post(call.path, content=call.body, headers=call.headers | closing)
        if kind == "nan":
            return "bad", reply, reply.status_code == 422
        if not reply.is_success:
            return "valid", reply, False
        shift_m = next((m for v, m in self.shift_m.copy().items() if v in reply.text[:80]), np.nan)
        got_m = np.reshape(call.positions_m(reply), (-1, 2))
        return "valid", reply, np.allclose(got_m, self.position_m[rows] + shift_m, 0, 0.01)

    def caller(self, server, seed, interval_s):
        """Counts of outcomes. A lost call is put down to the worker that last answered here."""
        rng, outcomes, worker = np.random.default_rng(seed), Counter(), None
        headers = server.client.headers
        with httpx.Client(
            base_url=server.url, headers=headers, trust_env=False, timeout=30
        ) as client:
            while not self.stop.wait(rng.exponential(interval_s)):
                try:
                    kind, reply, right = self.call(client, rng)
                except httpx.TransportError:
                    just_killed = self.killed_s and time.monotonic() - self.killed_s < 2
                    outcomes["lost", worker or ("new" if just_killed else "none")] += 1
                    worker = None
                else:
                    outcomes[kind, "right" if right else "wrong"] += 1
                    kept = reply.headers.get("connection") != "close"
                    worker = reply.headers["x-request-id"].partition("-")[0] if kept else None
        return outcomes

    def reload(self, server, number):
        """How long it took both workers to load the new bundle, or to refuse it."""
        corrupt = number % 4 == 1
        metric = "model_load_failures_total" if corrupt else "model_loads_total"
        before, start_s = server.metric(metric), time.monotonic()
        self.publish_corrupt() if corrupt else self.publish(number + 1.0)
        wait_for(lambda: server.metric(metric) >= before + 2)
        return time.monotonic() - start_s

    def kill_a_worker(self, server):
        """The prefix of the request ids that it gave out."""
        line = [line for line in server.log() if "request_id" in line][-1]
        self.killed_s = time.monotonic()
        psutil.Process(line["pid"]).kill()
        wait_for(lambda: len(started(server)) == 3, 60)
        return line["request_id"].partition("-")[0]


def started(server):
    return [line["pid"] for line in server.log() if "startup complete" in line["message"]]


def resident_mb(server, seconds):
    """Each of the service's processes' median over that time, by its id."""
    parent, readings = psutil.Process(server.process.pid), []
    family = [parent, *parent.children()]
    for _ in range(10):
        time.sleep(max(seconds, 0) / 10)
        readings.append([process.memory_info().rss / 1e6 for process in family])
    return dict(zip([process.pid for process in family], np.median(readings, axis=0), strict=True))


def run(source, minutes, rate, scratch):
    soak = Soak(source, scratch / "models/site")
    soak.publish(0.0)
    reloads_s, memory_mb = [], []
    with (
        serving(scratch, "--models", soak.site.parent, "--workers", 2, key=KEY) as server,
        ThreadPoolExecutor(CALLERS) as pool,
    ):
        wait_for(lambda: len(started(server)) == 2, 60)
        callers = [
            pool.submit(soak.caller, server, seed, CALLERS / rate) for seed in range(CALLERS)
        ]
        try:
            for number in track(range(RELOADS), "Soaking"):
                end_s = time.monotonic() + minutes * 60 / RELOADS
                reloads_s.append(soak.reload(server, number))
                if number == 9:  # While the folder holds a corrupt bundle.
                    victim = soak.kill_a_worker(server)
                memory_mb.append(resident_mb(server, end_s - time.monotonic()))
        finally:
            soak.stop.set()
        outcomes = sum((caller.result() for caller in callers), Counter())

    with_victim = outcomes["lost", victim] + outcomes["lost", "new"]
    lost = sum(count for (kind, _), count in outcomes.items() if kind == "lost") - with_victim
    wrong = outcomes["valid", "wrong"] + outcomes["bad", "wrong"]
    survivors = memory_mb[0].keys() & memory_mb[-1].keys()  # A new worker would hide a leak.
    totals_mb = [sum(reading[pid] for pid in survivors) for reading in memory_mb]
    early_mb, late_mb = np.median(totals_mb[2:7]), np.median(totals_mb[-5:])
    rows = {
        "Valid calls answered rightly": f"{outcomes['valid', 'right']:,}",
        "Bad calls refused rightly": f"{outcomes['bad', 'right']:,}",
        "Wrong answers or statuses": wrong,
        "Calls lost with the killed worker": with_victim,
        "Other calls lost": lost,
        "Slowest of 20 reloads, 5 of them corrupt": f"{max(reloads_s):.1f} s",
        "Memory less the killed worker, early and late": f"{early_mb:.0f} and {late_mb:.0f} MB",
    }
    print("| | Measured |\n|---|---|", *(f"| {k} | {v} |" for k, v in rows.items()), sep="\n")
    return not wrong and not lost and max(reloads_s) < 10 and late_mb < 1.1 * early_mb


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bundle", nargs="?", type=Path, default="tests/bundles/room")
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--rate", type=float, default=50, help="requests a second, at most")
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        sys.exit(not run(arguments.bundle, arguments.minutes, arguments.rate, Path(scratch)))


if __name__ == "__main__":
    main()
