"""radiofix beside FastAPI, mosec, MLServer and Triton, on one `paper` bundle and in one run.

    python -m benchmarks.serving BUNDLE [--float32 BUNDLE] [--robust BUNDLE]

Needs Linux, two cores and wrk. Each server has one core and wrk another. Every answer is checked
before it is timed. The peers are installed from PyPI on first use, each in its own environment.
"""

import argparse
import sys
import timeit
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from time import process_time
from typing import NamedTuple

import numpy as np

from benchmarks.serving import servers, vitals
from radiofix import Localiser
from radiofix.files.bundle import read_bundle
from radiofix.localisation.ensemble import member_file, open_ensemble


class Load(NamedTuple):
    samples: int
    connections: int
    binary: bool

    def __str__(self):
        return f"{self.samples} x {self.connections}, {'binary' if self.binary else 'JSON'}"


LOADS = [Load(*size, binary) for size in [(1, 1), (1, 32), (256, 4)] for binary in (False, True)]


def samples(localiser, count):
    """The bundle's probes, which are samples of its site, repeated."""
    return np.resize(localiser.probes.csi, (count, *localiser.card.csi_shape))


def measure(name, contender, bundle, loads, seconds, check=True):
    localiser, results = Localiser.load(bundle), {}
    with contender.server as server:
        for load in loads:
            csi, runs = samples(localiser, load.samples), []
            for call in contender.calls(csi, load.binary, batching=load.connections == 32):
                reply = server.wait_until(partial(server.send, call))
                if check:
                    got_m = np.reshape(call.positions_m(reply), (-1, 2))
                    expected_m = localiser.locate(csi).position_m
                    np.testing.assert_allclose(got_m, expected_m, 0, 0.01, err_msg=name)
                for _ in range(200 if load.samples == 1 else 5):
                    server.send(call)
                runs.append(run := server.wrk(call, load.connections, seconds))
                print(f"{name}, {load}: {run}", file=sys.stderr)
                if run.failed:
                    raise SystemExit(f"{name} failed {run.failed} requests")
            if runs:
                results[load] = max(runs)
    return results


def nets_alone_us(bundle, load):
    """A request's share of one onnxruntime call on the largest batch that the load allows."""
    stored, localiser = read_bundle(bundle), Localiser.load(bundle)
    nets = open_ensemble([stored.file(member_file(i)) for i in range(localiser.card.members)])
    requests = load.connections if load.samples == 1 else 1
    features = localiser.card.method.features(samples(localiser, requests * load.samples))
    runs_s = timeit.repeat(partial(nets, features), timer=process_time, number=20)
    return min(runs_s) / 20 / requests * 1e6


def print_table(header, rows):
    for row in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(map(str, row)), "|")
    print(flush=True)


def report(arguments, scratch):
    bundle, seconds = arguments.bundle, arguments.seconds

    def run(name, server, bundle, loads=LOADS, check=True, **options):
        contender = server(bundle, Path(mkdtemp(dir=scratch)), **options)
        results = measure(name, contender, bundle, loads, seconds, check)
        rates = {k: 1e6 / r.cpu_us if arguments.cpu_time else r.per_s for k, r in results.items()}
        return rates, results

    def cell(rates, load):
        return f"{rates[load]:,.0f}" if load in rates else ""

    ours, details = run("radiofix", servers.radiofix, bundle)
    empty, _ = run("empty app", servers.empty_app, bundle, check=False)
    robust = {}
    if arguments.robust:
        robust, _ = run("robust", servers.radiofix, arguments.robust, LOADS[::2])
    rows = []
    for load in LOADS:
        nets_per_s, latency = 1e6 / nets_alone_us(bundle, load), details[load]
        share = ours[load] * (1 / empty[load] + 1 / nets_per_s)
        limits = cell(empty, load), f"{nets_per_s:,.0f}", f"{share:.0%}"
        times_ms = f"{latency.p50_ms:.2f}", f"{latency.p99_ms:.2f}"
        rows.append([load, cell(ours, load), *times_ms, *limits, cell(robust, load)])
    print(f"Requests a second{' of server CPU time' * arguments.cpu_time}.\n")
    header = ["Samples x connections", "radiofix", "p50, ms", "p99, ms", "Empty app", "Nets alone"]
    print_table([*header, "Share of the limit", "`robust`"], rows)

    for title, files in {"the same files": bundle, "float32 files": arguments.float32}.items():
        if not (files and arguments.peers):
            continue
        peers = {
            name: run(name, servers.PEERS[name], files, peers=arguments.environments)[0]
            for name in arguments.peers
        }
        rows = []
        for load in LOADS:
            best = max(rates.get(load, 0) for rates in peers.values()) or np.nan
            ratios = [f"{us[load] / best:.2f}x" if load in us else "" for us in (ours, robust)]
            rows.append([load, *(cell(rates, load) for rates in peers.values()), *ratios])
        print(f"The peers, on {title}.\n")
        print_table([header[0], *peers, "radiofix over the best", "`robust` over the best"], rows)

    if arguments.vitals:
        csi = partial(samples, Localiser.load(bundle))
        rows = [*vitals.start_up(scratch), *vitals.second_core(bundle, csi, scratch, seconds)]
        print_table(["", "Measured"], [*rows, *vitals.overload(bundle, csi, scratch, seconds)])


def main():
    def path(text):
        return Path(text).expanduser().resolve()

    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    option = parser.add_argument
    option("bundle", type=path, help="trained with --recipe paper --members 8")
    option("--float32", type=path, help="the same nets unquantised, to run the peers on as well")
    option("--robust", type=path, help="a robust bundle of the same CSI shape, for the JSON loads")
    option("--seconds", type=int, default=3, help="for each measurement")
    option("--peers", nargs="*", choices=servers.PEERS, default=list(servers.PEERS))
    option("--environments", type=path, default="~/.cache/radiofix/peers")
    option("--cpu-time", action="store_true", help="divide by CPU time: for a busy machine")
    option("--vitals", action=argparse.BooleanOptionalAction, default=True)
    with TemporaryDirectory() as scratch:
        report(parser.parse_args(), Path(scratch))


if __name__ == "__main__":
    main()
