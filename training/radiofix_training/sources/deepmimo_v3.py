"""DeepMIMO v3: `BS<station>_UE_<first>-<end>.mat`, each with a cell of paths per user."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from radiofix.errors import SurveyError
from radiofix_training.channel.rays import Rays
from radiofix_training.sources import deepmimo
from radiofix_training.sources.containers.matlab_v5 import load_matlab
from radiofix_training.sources.options import Options, Reading

OPTIONS = deepmimo.OPTIONS
FILES = "BS*_UE_*-*.mat"


def read(folder: Path, options: Options) -> Reading:
    return deepmimo.read(_Scenario(folder, options.rows), folder, options)


class _Scenario:
    def __init__(self, folder: Path, rows: range | None) -> None:
        names = (re.fullmatch(r"BS(\d+)_UE_(\d+)-(\d+)\.mat", f.name) for f in folder.glob(FILES))
        self._files = sorted(
            (int(name[1]), int(name[2]), int(name[3]), folder / name[0]) for name in names if name
        )
        self.stations = sorted({station for station, *_ in self._files})
        params_file = next(folder.glob("*params.mat"), None)
        if params_file is None:
            raise SurveyError(f"{folder.name} has DeepMIMO's rays but not its params.mat")
        params = load_matlab(params_file)
        self._transmit_db = params["transmit_power"].item()
        self._users = None
        if rows is not None:
            grids = params["user_grids"].astype(int)  # First row, last row, users in a row
            starts = np.cumsum([0, *np.repeat(grids[:, 2], grids[:, 1] - grids[:, 0] + 1)])
            deepmimo.check_rows(rows, len(starts) - 1)
            self._users = int(starts[rows.start - 1]), int(starts[rows.stop - 1])

    def rays(self, station: int) -> Iterator[Rays]:
        files = [file[1:] for file in self._files if file[0] == station]
        user, stop = self._users or (0, files[-1][1])
        for first, end, path in files:
            if first <= user < min(end, stop):
                yield self._load(path, slice(user - first, stop - first))
                user = end
        if user < stop:
            raise SurveyError(f"station {station}'s file for user {user} and on is missing")

    def _load(self, path: Path, users: slice) -> Rays:
        stored = load_matlab(path)
        per_user = [cell["p"].item() for cell in stored["channels"].ravel()[users]]
        table = np.full((8, len(per_user), max(paths.shape[1] for paths in per_user)), np.nan)
        for user, paths in enumerate(per_user):
            if paths.size:
                table[:, user, : paths.shape[1]] = paths[:8]
        phase_deg, delay_s, power_db, _, _, azimuth_deg, zenith_deg, direct = table
        return Rays.from_table(
            stored["rx_locs"][users],
            (direct == 1).any(axis=1),
            power_db - self._transmit_db,
            phase_deg,
            delay_s,
            azimuth_deg,
            zenith_deg,
        )
