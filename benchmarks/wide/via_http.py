"""The rows that call a server on 127.0.0.1, one request at a time.

Each job gives a request and the call of its floor. To that floor are added an empty app which is
sent the same bytes, parsing them, and spelling out the reply. Only the server's cost counts.
"""

import sys
import time
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import orjson
import simdjson

from benchmarks.serving import servers, wire
from benchmarks.wide import floors, inputs
from benchmarks.wide.inputs import ANCHORED, OUTDOOR, STREET
from benchmarks.wide.meter import Result, Row, call_cpu_s, isolated, peak_mb


def rows():
    def row(feature, job, site=STREET, via="REST"):
        measuring = partial(isolated, measure, site.bundle, partial(job, site))
        return Row(feature, via, site.sizes, "samples", measuring)

    for feature, site in inputs.SITES.items():
        yield row(feature, localise, site)
        yield row(feature, infer, site, "v2")
    yield row("Localise, modes", partial(localise, modes=True))
    yield row("Localise, on the map", localise, ANCHORED)
    yield row("Feedback", feedback)
    yield row("Fuse 3 stations", fuse, STREET._replace(sizes=(1, 100, 1_000)))
    yield row("Track", track)
    for feature, (sizes, unit, request) in inputs.POWER.items():
        job = partial(allocate, request)
        measuring = partial(isolated, measure, lambda: inputs.SHIPPED / "power", job)
        yield Row(feature, "REST", sizes, unit, measuring)


def measure(bundle, job, sizes):
    bundle, results = bundle(), []
    with (
        _started(partial(servers.radiofix, bundle, options=["--max-body-mb", 128])) as ours,
        _started(partial(servers.empty_app, bundle)) as empty,
    ):
        for call, floor in map(job, sizes):
            if not (reply := ours.send(call)).is_success:
                sys.exit(f"{call.path}: {reply.text}")
            floor_s = _served_cpu_s(empty, call, 0.1) + call_cpu_s(floor)
            if wire.JSON_LENGTH not in call.headers:
                floor_s += call_cpu_s(partial(simdjson.Parser().parse, call.body), 0.02)
                floor_s += call_cpu_s(partial(orjson.dumps, reply.json()), 0.02)
            cpu_s = _served_cpu_s(ours, call, 0.3)
            results.append(Result(cpu_s, floor_s, peak_mb(ours.process.pid)))
    return results


def localise(site, samples, **fields):
    csi = site.csi(samples)
    return _json("/localise", csi=_parts(csi), **fields), _nets(site.bundle(), csi)


def infer(site, samples):
    bundle, csi = site.bundle(), site.csi(samples)
    return wire.v2_binary(bundle.name, csi), _nets(bundle, csi)


def feedback(site, samples):
    csi, true_m = map(np.load(site.survey(samples)).get, ("csi", "positions"))
    return _json("/feedback", csi=_parts(csi), position_m=true_m), _nets(OUTDOOR, csi)


def fuse(_, samples):
    heard = inputs.stations(samples)
    call = _json("/fuse", measurements=[{"csi": _parts(csi)} for csi in heard])
    return call, _nets(OUTDOOR, np.concatenate(heard))


def track(_, samples):
    csi, times_s = inputs.walk(samples)
    nets, fixes = _nets(OUTDOOR, csi), (np.zeros((samples, 2)), np.tile(np.eye(2), (samples, 1, 1)))
    call = _json("/track", csi=_parts(csi), time_s=times_s)
    return call, lambda: (nets(), floors.kalman(*fixes, times_s))


def allocate(request, size):
    return _json("/allocate-power", **request(size)), partial(floors.water_fill, **request(size))


def _nets(bundle, csi):
    return partial(floors.nets(inputs.nets(bundle)), csi)


def _parts(csi):
    flat = csi.reshape(len(csi), -1)
    return {"real": flat.real.copy(), "imag": flat.imag.copy()}


def _json(path, **content):
    return wire.Call(path, orjson.dumps(content, option=orjson.OPT_SERIALIZE_NUMPY), {}, None)


@contextmanager
def _started(contender):
    with TemporaryDirectory() as scratch, contender(Path(scratch)).server as server:
        server.wait_until(lambda: server.client.get("/readyz"))
        yield server


def _served_cpu_s(server, call, seconds):
    """The mean, over all of the server's threads, of as many requests as fit."""

    def used_s():  # In nanoseconds here, where `cpu_times` has hundredths of a second
        threads = Path(f"/proc/{server.process.pid}/task").glob("*/schedstat")
        return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9

    requests, before_s, end_s = 0, used_s(), time.monotonic() + seconds
    while time.monotonic() < end_s or requests < 3:
        server.send(call).raise_for_status()
        requests += 1
    return (used_s() - before_s) / requests
