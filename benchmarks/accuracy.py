"""The default recipe's accuracy and honesty on files that it was not trained on.

python -m benchmarks.accuracy WORK TRAIN.npz TEST.npz [TEST.npz ...] [--stress] [--parts]

The bundle is kept in the folder WORK and reused. --stress damages the first test file in several
ways; --parts switches off, one at a time, the parts of the recipe that act after training.
"""

import resource
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import typer

from radiofix import Localiser
from radiofix.arrays import Csi, Floats
from radiofix.files.bundle import read_bundle
from radiofix.files.survey import read_survey
from radiofix.localisation.fixes import Fixes
from radiofix.localisation.region import Region, gaussian_radius
from radiofix_training.channel import impairments
from radiofix_training.evaluation.metrics import score

HEADING = """\
| Test | RMSE m | Median m | Coverage | ok | Coverage of ok | Silent | Median area m² |
|---|---|---|---|---|---|---|---|"""


def main(
    work: Path, training: Path, tests: list[Path], stress: bool = False, parts: bool = False
) -> None:
    if not work.exists():
        train_timed(training, work)
    localiser = Localiser.load(work)
    print(HEADING)
    for path in tests:
        survey = read_survey(path)
        print(
            row(f"{path.parent.name}/{path.stem}", localiser.locate(survey.csi), survey.positions_m)
        )
    first = read_survey(tests[0])
    for name, csi in damaged(first.csi) if stress else ():
        print(row(name, localiser.locate(csi), first.positions_m))
    for name, fixes in without_parts(work, first.csi) if parts else ():
        print(row(name, fixes, first.positions_m))


def train_timed(survey: Path, out: Path) -> None:
    from radiofix_training.localiser.options import Options
    from radiofix_training.localiser.train import train

    started = time.monotonic()
    train(survey, out, Options())
    print(
        f"Trained in {time.monotonic() - started:.0f} s ({time.process_time():.0f} s of CPU), "
        f"peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20:.1f} GB"
    )


def damaged(csi: Csi) -> Iterator[tuple[str, Csi]]:
    rng = np.random.default_rng(0)
    antennas = csi.reshape(len(csi), -1, csi.shape[-1])
    yield "gain error within 3 dB", impairments.change_gain(csi, rng.uniform(-3, 3, len(csi)))
    yield "3% of antennas dead", impairments.kill_antennas(csi, 0.03, rng)
    yield "25% of antennas dead", impairments.kill_antennas(csi, 0.25, rng)
    yield "0 dB SNR", impairments.add_noise(csi, 0, rng)
    yield "conjugated", csi.conj()
    yield "antennas shuffled", rng.permutation(antennas, axis=1).reshape(csi.shape)
    yield "each row of antennas reversed", csi[..., ::-1, :]
    noise = impairments.add_noise(csi + 1e-20, -60, rng)
    yield "pure noise", impairments.change_gain(noise, -60)
    for taps in (0.25, 2) if csi.shape[-1] > 1 else ():
        offsets = rng.uniform(-taps, taps, len(csi))
        yield f"timing offset within {taps} taps", impairments.delay(csi, offsets)


def without_parts(path: Path, csi: Csi) -> Iterator[tuple[str, Fixes]]:
    bundle = read_bundle(path)
    method = bundle.card["method"]
    nets_alone = {**method, "judge": {**method["judge"], "gate": None}}
    for name, change in {"one member": {"members": 1}, "no search": {"method": nets_alone}}.items():
        yield name, Localiser(replace(bundle, card={**bundle.card, **change})).locate(csi)
    fixes = Localiser(bundle).locate(csi)
    gaussian = Region.of(
        fixes.total_variance_m2[..., None] * np.eye(2), gaussian_radius(0.95), 0.95
    )
    yield "no calibration", replace(fixes, region=gaussian)


def row(name: str, fixes: Fixes, true_m: Floats) -> str:
    s = score(fixes, true_m)
    shares = (s.coverage, s.ok_share, s.coverage_ok, s.silent_share)
    percents = ("-" if share is None else f"{share:.1%}" for share in shares)
    cells = (name, f"{s.rmse_m:.3g}", f"{s.median_m:.3g}", *percents, f"{s.median_area_m2:.3g}")
    return f"| {' | '.join(cells)} |"


if __name__ == "__main__":
    typer.run(main)
