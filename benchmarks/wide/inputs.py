"""Bundles, surveys and requests to time. Files are made on first use, in the current folder."""

import subprocess
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.wide.meter import isolated
from radiofix.files.atomic import whole_file
from radiofix.files.bundle import read_bundle, write_bundle
from radiofix.files.survey import Survey, read_survey, write_survey
from radiofix.localisation.ensemble import member_file
from radiofix_training.channel.impairments import add_noise
from radiofix_training.localiser.assemble import with_probes
from tests.sites import room_survey

SHIPPED = Path(files("radiofix_models"))
OUTDOOR = SHIPPED / "outdoor"
ANCHOR = {"latitude_deg": 48.1982, "longitude_deg": 16.3703, "heading_deg": 12.0}
WALKING_M_PER_S = 1.4


def kept(name, write):
    """The file or folder of this name, which `write` makes if it is not there."""

    def write_whole():
        with whole_file(path) as draft:
            write(draft)

    if not (path := Path(name).absolute()).exists():
        isolated(write_whole)
    return path


def street(samples):
    """The shipped street's held-back samples, repeated, each through noise of its own."""

    def write(path):
        rng, held_back = np.random.default_rng(0), read_survey(SHIPPED / "examples/survey-test.npz")
        survey = held_back[np.arange(samples) % len(held_back)]
        scattered_m = survey.positions_m + rng.normal(0, 0.01, (samples, 2))
        noisy = replace(survey, csi=add_noise(survey.csi, 30, rng), positions_m=scattered_m)
        write_survey([noisy], path)

    return kept(f"street-{samples}.npz", write)


def wideband_room(samples):
    pieces = (room_survey(1, seed, rows=8, columns=8, subcarriers=1024) for seed in range(samples))
    return kept(f"wideband-{samples}.npz", partial(write_survey, pieces))


def wideband_bundle():
    """One net, briefly trained, and repeated to make an ensemble of the default size."""

    def train(out):
        command = ["train", wideband_room(200), "--members=1", "--epochs=1", "--out", out]
        subprocess.run([sys.executable, "-m", "radiofix", *command], check=True, stdout=2)

    return variant(kept("wideband", train), members=4)


def variant(source=OUTDOOR, members=None, anchor=None):
    """A bundle with its members repeated up to a count, or with an anchor."""

    def write(path):
        bundle = read_bundle(source)
        own, count = bundle.card["members"], members or bundle.card["members"]
        parts = {name: part for name, part in bundle.files.items() if not name.endswith(".onnx")}
        parts |= {member_file(i): bundle.file(member_file(i % own)) for i in range(count)}
        card = {**bundle.card, "members": count, "anchor": anchor}
        probes = bundle.arrays("probes.npz")
        survey = Survey(probes["csi"], probes["position_m"])
        write_bundle(with_probes(replace(bundle, card=card, files=parts), survey), path)

    return kept(
        f"{source.name}-{_version(source)}-{members or 'all'}{'-map' * bool(anchor)}", write
    )


def nets(bundle):
    """An ONNX file of the members in one graph, which runs quicker than they do in turn."""

    def write(path):
        from radiofix.localisation.graphs import side_by_side  # onnx would count in every peak.

        path.write_bytes(side_by_side([f.read_bytes() for f in sorted(bundle.glob("member-*"))]))

    return kept(f"nets-{_version(bundle)}.onnx", write)


def _version(bundle):
    return isolated(lambda: read_bundle(bundle).version)


def walk(samples):
    """The CSI and times of a walk up and down the middle of the street."""
    survey = read_survey(SHIPPED / "examples/survey.npz")
    x_m, y_m = survey.positions_m.T
    lane = np.argsort(abs(x_m - np.median(x_m)))[:50]
    lane = lane[np.argsort(y_m[lane])]
    walked = survey[np.resize([*lane, *lane[-2:0:-1]], samples)]
    steps_m = np.diff(walked.positions_m, axis=0, prepend=0)
    return walked.csi, np.cumsum(np.hypot(*steps_m.T)) / WALKING_M_PER_S


def stations(samples):
    """The same samples of the street as three receivers hear them."""
    csi = np.load(street(samples))["csi"]
    return [add_noise(csi, 25, np.random.default_rng(seed)) for seed in range(3)]


class Site(NamedTuple):
    bundle: Callable[[], Path] = lambda: OUTDOOR
    survey: Callable[[int], Path] = street
    sizes: tuple[int, ...] = (1, 400, 4_000)

    def csi(self, samples):
        return np.load(self.survey(samples))["csi"]


STREET, ANCHORED = Site(), Site(partial(variant, anchor=ANCHOR))
SITES = {
    "Localise": STREET,
    "Localise, 64 × 1,024": Site(wideband_bundle, wideband_room, (1, 3, 30)),
    "Localise, 32 members": Site(partial(variant, members=32), street, (1, 100, 1_000)),
}


def _gains(shape, **options):
    gains = np.random.default_rng(0).exponential(size=shape)
    return {"power_gains": gains, "noise_w": 1.0, "budget_w": 40.0, **options}


def _draws(samples, **options):
    return _gains(5, uncertainty={"amplitude_std": 0.15, "samples": samples}, **options)


_CHANNELS = (5, 800, 8_000), "channels"
POWER = {
    "Power": (*_CHANNELS, _gains),
    "Power, `water_filling`": (*_CHANNELS, partial(_gains, method="water_filling")),
    "Power, under caps": (*_CHANNELS, partial(_gains, max_power_w=0.5)),
    "Power, a batch": ((1, 400, 4_000), "rows of 64", lambda rows: _gains((rows, 64))),
    "Power, with uncertainty": ((1_000, 50_000, 500_000), "draws of 5", _draws),
}
