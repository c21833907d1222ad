"""The KU Leuven ultra-dense folders (De Bast, Guevara and Pollin): one .npy file per sample."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from radiofix.arrays import Csi, Floats
from radiofix.errors import SurveyError
from radiofix.files.survey import Survey, row_chunks
from radiofix_training.sources import positions
from radiofix_training.sources.options import Options, Reading

OPTIONS = positions.POSITION_OPTIONS
SAMPLES = "samples/channel_measurement_[0-9]*.npy"


def read(folder: Path, options: Options) -> Reading:
    files = {int(file.stem.rpartition("_")[2]): file for file in folder.glob(SAMPLES)}
    numbers = sorted(files)
    positions_m = positions.stated_positions(options, len(numbers))
    if positions_m is None:
        positions_m = _positions(folder, numbers, options)
    first = _load(files[numbers[0]])

    def load(number: int) -> Csi:
        csi = _load(files[number])
        if csi.dtype.kind != "c" or csi.ndim != 2 or csi.shape != first.shape:
            raise SurveyError(
                f"{files[number].name} is {csi.dtype} of shape {csi.shape}; expected complex "
                "(antennas, subcarriers), the same in every file"
            )
        return csi

    def pieces() -> Iterator[Survey]:
        for span in row_chunks(len(numbers), max(first.nbytes, 1)):
            yield Survey(np.stack([load(number) for number in numbers[span]]), positions_m[span])

    return Reading(len(numbers), pieces())


def _load(path: Path) -> Csi:
    try:
        csi: Csi = np.load(path)
    except (ValueError, EOFError) as error:
        raise SurveyError(f"cannot read {path.name}: {error}") from error
    return csi


def _positions(folder: Path, numbers: list[int], options: Options) -> Floats:
    """A file's number is its row among the positions, so a part of the samples will do."""
    path = options.positions_file or folder / "user_positions.npy"
    if not path.exists():
        raise SurveyError(f"{path} is missing; give --positions-file, or --no-positions")
    listed_m = positions.as_rows(positions.positions_in_file(path, options, default_unit="mm"))
    if numbers[-1] >= len(listed_m):
        raise SurveyError(f"{path.name} has {len(listed_m)} rows, none for sample {numbers[-1]}")
    return listed_m[numbers]
