"""The loads, and one server's speed under each once its answers have been checked."""

import sys
import timeit
from functools import partial
from time import process_time
from typing import NamedTuple

import numpy as np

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
JSON_LOADS = [load for load in LOADS if not load.binary]


def samples(localiser, count):
    """The bundle's probes, which are samples of its site, repeated."""
    return np.resize(localiser.probes.csi, (count, *localiser.card.csi_shape))


def measure(name, contender, bundle, loads, seconds, check=True):
    """For each load that the server takes, the `Result` of its quickest way of taking it."""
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
                for _ in range(50 if load.samples == 1 else 5):
                    server.send(call)
                runs.append(run := server.wrk(call, load.connections, seconds))
                print(f"{name}, {load}, {call.path}: {run}", file=sys.stderr)
                if run.failed:
                    raise SystemExit(f"{name} failed {run.failed} requests")
            if runs:
                results[load] = max(runs)
    return results


def nets_alone_per_s(bundle):
    """For each load, requests a second of onnxruntime alone on the largest batch that it allows."""
    stored, localiser = read_bundle(bundle), Localiser.load(bundle)
    nets = open_ensemble([stored.file(member_file(i)) for i in range(localiser.card.members)])

    def per_s(load):
        requests = load.connections if load.samples == 1 else 1
        features = localiser.card.method.features(samples(localiser, requests * load.samples))
        runs_s = timeit.repeat(partial(nets, features), timer=process_time, number=20)
        return 20 * requests / min(runs_s)

    return {load: per_s(load) for load in LOADS}
