"""Tracked fixes against single ones, on the drives of benchmarks/tracking_drives.py.

python -m benchmarks.tracking BUNDLE drives.npz [--figure track.png]
"""

from collections.abc import Iterator
from pathlib import Path
from time import process_time

import numpy as np
import typer
from matplotlib.figure import Figure

from benchmarks.tracking_drives import RATES_HZ
from radiofix import Fixes, Localiser
from radiofix.arrays import Floats
from radiofix.files.survey import Survey, read_survey
from radiofix.localisation.tracking import track
from radiofix_training.channel.impairments import add_noise
from radiofix_training.evaluation.metrics import errors_m, score

CASES = (("walk", 10), ("walk", 2), ("train", 100), ("train", 10), ("standstill", 10))


def drives(survey: Survey, kind: str, rate_hz: int) -> Iterator[Survey]:
    """At a lower rate than was traced, each offset into a drive is a drive too."""
    if kind == "standstill":
        yield from (survey[np.full(5 * rate_hz, row)] for row in range(0, len(survey), 50))
        return
    stride = RATES_HZ[kind] // rate_hz
    for run in np.unique(survey.run):
        for offset in range(stride * run.startswith(kind)):
            yield survey[survey.run == run][offset::stride]


def main(bundle: Path, survey: Path, figure: Path | None = None) -> None:
    localiser, clean = Localiser.load(bundle), read_survey(survey)
    print("| Drive | SNR | RMSE single m | RMSE tracked m | Cut | Coverage | Ok | Area ratio |")
    print("|---" * 8 + "|")
    locating_s = tracking_s = 0.0
    for snr_db in (40, 20):
        for kind, rate_hz in CASES:
            surveys, rng = list(drives(clean, kind, rate_hz)), np.random.default_rng(0)
            noisy = [add_noise(drive.csi, snr_db, rng) for drive in surveys]
            times_s = [np.arange(len(drive)) / rate_hz for drive in surveys]
            start_s = process_time()
            located = list(map(localiser.locate, noisy))
            middle_s = process_time()
            tracks = [track(*pair).fixes for pair in zip(located, times_s, strict=True)]
            locating_s += middle_s - start_s
            tracking_s += process_time() - middle_s
            true_m = Survey.join(surveys).positions_m
            single, tracked = (score(Fixes.join(fixes), true_m) for fixes in (located, tracks))
            print(
                f"| {kind}, {rate_hz} Hz | {snr_db} dB | {single.rmse_m:.3f} | "
                f"{tracked.rmse_m:.3f} | {1 - tracked.rmse_m / single.rmse_m:.0%} | "
                f"{tracked.coverage:.1%} | {tracked.ok_share:.1%} | "
                f"{tracked.median_area_m2 / single.median_area_m2:.2f} |"
            )
            if figure and (snr_db, kind, rate_hz) == (20, *CASES[0]):
                draw(surveys[0].positions_m, times_s[0], located[0], tracks[0], figure)
    print(f"\nTracking took {tracking_s / locating_s:.1f} times the CPU time of locating.")


def draw(true_m: Floats, times_s: Floats, single: Fixes, tracked: Fixes, path: Path) -> None:
    figure = Figure((10, 4), layout="constrained")
    plan, errors = figure.subplots(1, 2, width_ratios=(2, 3))
    plan.plot(*true_m.T, color="black", linewidth=1, label="truth")
    for fixes, style, colour, label in [
        (single, ".", "#d55e00", "single fixes"),
        (tracked, "-", "#0072b2", "track"),
    ]:
        look = {"color": colour, "label": label, "markersize": 3}
        plan.plot(*fixes.position_m.T, style, **look)
        errors.plot(times_s, errors_m(fixes.position_m, true_m), style, **look)
    reach_m = tracked.region.semi_major_m
    errors.fill_between(times_s, reach_m, alpha=0.15, label="the track's semi-major axis, 95%")
    plan.set(xlabel="x (m)", ylabel="y (m)")
    plan.set_aspect("equal", "datalim")
    errors.set(xlabel="Time (s)", ylabel="Error (m)", ylim=(0, None))
    plan.legend()
    errors.legend()
    figure.savefig(path, dpi=90)


if __name__ == "__main__":
    typer.run(main)
