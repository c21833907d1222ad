"""What `radiofix adapt` gains from a small new survey, scored on samples that it was not given.

python -m benchmarks.adapt new-run BUNDLE NEW_RUN.npz OLD_TEST.npz
python -m benchmarks.adapt drift BUNDLE TEST.npz
"""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import typer

from benchmarks.accuracy import HEADING, row
from radiofix import Localiser
from radiofix.files.survey import Survey, read_survey, write_survey
from radiofix_training.channel.impairments import add_noise
from radiofix_training.localiser.adapt.adapt import adapt

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@app.command()
def new_run(bundle: Path, run: Path, old_test: Path, samples: int = 100) -> None:
    survey = read_survey(run)
    survey = survey[np.random.default_rng(0).permutation(len(survey))]
    tests = {"rest of the new run": survey[samples:], "old test set": read_survey(old_test)}
    compare(bundle, survey[:samples], tests)


@app.command()
def drift(bundle: Path, test: Path, samples: int = 500, drift_deg: float = 40) -> None:
    """Each antenna's phase turns by a Gaussian amount. All samples are heard at 30 dB SNR."""
    survey, rng = read_survey(test), np.random.default_rng(0)
    csi = add_noise(survey.csi, 30, rng)
    turn = np.exp(1j * np.radians(rng.normal(0, drift_deg, (*csi.shape[1:-1], 1))))
    drifted = Survey((csi * turn).astype(np.complex64), survey.positions_m)
    steady = Localiser.load(bundle).locate(csi[samples:])
    compare(bundle, drifted[:samples], {"drifted": drifted[samples:]})
    print(row("with no drift", steady, survey.positions_m[samples:]))


def compare(bundle: Path, new: Survey, tests: dict[str, Survey]) -> None:
    with TemporaryDirectory() as folder:
        write_survey([new], Path(folder, "new.npz"))
        adapted = adapt(bundle, Path(folder, "new.npz"), Path(folder, "adapted"))
        stages = {
            "before": Localiser.load(bundle),
            "after": Localiser.load(Path(folder, "adapted")),
        }
    print(f"Phases corrected: {adapted.corrected_phases}. Nets tuned: {adapted.tuned_nets}.")
    print(HEADING)
    for name, test in tests.items():
        for stage, localiser in stages.items():
            print(row(f"{name}, {stage}", localiser.locate(test.csi), test.positions_m))


if __name__ == "__main__":
    app()
