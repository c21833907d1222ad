"""Rebuild the shipped localisers and their examples: `make models`.

Traced surveys are kept in the work folder and reused. Tracing needs the `sim` extra.
"""

import subprocess
import sys
from pathlib import Path

import numpy as np
import orjson
import typer

from radiofix.files.survey import Survey, read_survey, write_survey

PACKAGE = Path(__file__).parent / "radiofix_models"
EXAMPLES = PACKAGE / "examples"
UNSEEN, SMALL_SURVEY, SMALL_TEST = 1000, 1500, 300


def main(work: Path = Path("build/surveys")) -> None:
    for name in ("outdoor", "indoor"):
        traced, training = work / f"{name}.npz", work / f"{name}-train.npz"
        if not traced.exists():
            radiofix("simulate", name, "--out", traced)
        survey = read_survey(traced)
        survey = survey[np.random.default_rng(0).permutation(len(survey))]
        write_survey([survey[UNSEEN:]], training)
        write_survey([survey[:UNSEEN]], work / f"{name}-test.npz")
        write_request(name, survey)
        if name == "outdoor":
            write_survey([survey[UNSEEN : UNSEEN + SMALL_SURVEY]], EXAMPLES / "survey.npz")
            write_survey([survey[:SMALL_TEST]], EXAMPLES / "survey-test.npz")
        radiofix("train", training, "--out", PACKAGE / name)
        radiofix("evaluate", PACKAGE / name, work / f"{name}-test.npz")


def write_request(name: str, survey: Survey) -> None:
    """A `POST /localise` body for the first sample, which the model is not trained on."""
    csi = survey.csi[0, ..., 0]
    body = {"model": name, "csi": {"real": csi.real.copy(), "imag": csi.imag.copy()}}
    options = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE
    (EXAMPLES / f"{name}.json").write_bytes(orjson.dumps(body, option=options))
    print(f"examples/{name}.json was heard from {survey.positions_m[0].round(2)} m")


def radiofix(*arguments: str | Path) -> None:
    subprocess.run([sys.executable, "-m", "radiofix", *arguments], check=True)


if __name__ == "__main__":
    typer.run(main)
