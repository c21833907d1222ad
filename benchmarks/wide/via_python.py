"""The rows that call the package. Each job yields its own call, and then that of its floor."""

import hashlib
from functools import partial

import numpy as np

from benchmarks.wide import floors, inputs
from benchmarks.wide.inputs import ANCHORED, OUTDOOR, STREET
from benchmarks.wide.meter import Result, Row, call_cpu_s, isolated, peak_mb
from radiofix import Localiser, allocate_power
from radiofix.files.survey import read_survey
from radiofix.localisation.fusion import fuse
from radiofix.localisation.geo import fix_dicts
from radiofix.localisation.tracking import track
from radiofix_training.evaluation.metrics import score


def rows():
    def row(feature, sizes, unit, job, *arguments):
        return Row(feature, "Python", sizes, unit, partial(measure, partial(job, *arguments)))

    for feature, site in inputs.SITES.items():
        yield row(feature, site.sizes, "samples", locating, site, Localiser.locate)
    samples = STREET.sizes, "samples"
    yield row("Localise, modes", *samples, locating, STREET, partial(Localiser.locate, modes=True))
    yield row("Localise, on the map", *samples, locating, ANCHORED, on_the_map)
    yield row("Fuse 3 stations", *samples, fusing)
    yield row("Track", *samples, tracking)
    for feature, (sizes, unit, request) in inputs.POWER.items():
        yield row(feature, sizes, unit, allocating, request)
    sizes, unit, request = inputs.POWER["Power, with uncertainty"]
    no_net = partial(request, net=None)
    yield row("Power, with uncertainty, no net", sizes, unit, allocating, no_net)
    yield row("Open a bundle", (1, 3, 30), "members", loading)
    yield row("Score fixes", (100, 4_000, 40_000), "samples", scoring)


def measure(job, sizes):
    def at(size):
        calls = job(size)
        cpu_s, peak = call_cpu_s(next(calls)), peak_mb()
        return Result(cpu_s, call_cpu_s(next(calls)), peak)

    return [isolated(at, size) for size in sizes]


def locating(site, call, samples):
    yield partial(call, Localiser.load(site.bundle()), csi := site.csi(samples))
    yield partial(floors.nets(inputs.nets(site.bundle())), csi)


def on_the_map(localiser, csi):
    return fix_dicts(localiser.locate(csi), localiser.card.anchor)


def fusing(samples):
    heard = list(map(Localiser.load(OUTDOOR).locate, inputs.stations(samples)))
    yield partial(fuse, heard)
    columns = zip(*((f.position_m, f.region.covariance_m2) for f in heard), strict=True)
    yield partial(floors.weighted_mean, *map(np.array, columns))


def tracking(samples):
    csi, times_s = inputs.walk(samples + 5)
    fixes = Localiser.load(OUTDOOR).locate(csi)
    state, fixes, times_s = track(fixes[:5], times_s[:5]).state, fixes[5:], times_s[5:]
    yield partial(track, fixes, times_s, state)
    yield partial(floors.kalman, fixes.position_m, fixes.region.covariance_m2, times_s)


def allocating(request, size):
    yield partial(allocate_power, **request(size))
    yield partial(floors.water_fill, **request(size))


def loading(members):
    def hash_and_open():
        for file in bundle.iterdir():
            hashlib.sha256(file.read_bytes())
        floors.nets(graph)

    bundle = inputs.variant(members=members)
    graph = inputs.nets(bundle)
    yield partial(Localiser.load, bundle)
    yield hash_and_open


def scoring(samples):
    survey = read_survey(inputs.street(samples))
    fixes = Localiser.load(OUTDOOR).locate(survey.csi)
    yield partial(score, fixes, survey.positions_m)
    columns = fixes.position_m, survey.positions_m, fixes.region.covariance_m2
    yield partial(floors.ranked_errors, *columns)
