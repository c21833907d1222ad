"""DeepMIMO v4: `<quantity>_t<set>_tx<point>_r<set>.mat` or `.npz`, each (users, paths)."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from radiofix.arrays import Bools, Floats
from radiofix.errors import SurveyError
from radiofix.files.survey import row_chunks
from radiofix_training.channel.rays import Rays
from radiofix_training.sources import deepmimo
from radiofix_training.sources.containers.variables import list_variables
from radiofix_training.sources.options import Options, Reading

OPTIONS = deepmimo.OPTIONS | {"user_set"}
FILES = "power_t*_tx*_r*.*"

_QUANTITIES = ("power", "phase", "delay", "aod_az", "aod_el")


def read(folder: Path, options: Options) -> Reading:
    return deepmimo.read(_Scenario(folder, options), folder, options)


class _Scenario:
    def __init__(self, folder: Path, options: Options) -> None:
        self._options = options
        names = (re.fullmatch(r"power_t(\d+)_tx(\d+)_r(\d+)", f.stem) for f in folder.glob(FILES))
        links = {(int(n[1]), int(n[2]), int(n[3])): n[0].removeprefix("power") for n in names if n}
        self._folder, self._links = folder, dict(sorted(links.items()))
        sets = json.loads((folder / "params.json").read_bytes()).get("txrx_sets", {}).values()
        # Stations count from 1 through every transmitter, whether or not its files are here.
        listed = {(s["id"], point) for s in sets if s["is_tx"] for point in range(s["num_points"])}
        self._transmitters = sorted(listed | {link[:2] for link in links})
        self.stations = sorted({self._transmitters.index(link[:2]) + 1 for link in links})
        self._station_sets = {tx_set for tx_set, _ in listed}

    def rays(self, station: int) -> Iterator[Rays]:
        """A row is a run of users with one y. Rows count on from one set of users to the next."""
        links = self._user_links(station)
        positions_m = [self._load("rx_pos", link) for link in links]
        new_row = np.concatenate([np.diff(p[:, 1], prepend=np.inf) != 0 for p in positions_m])
        wanted = np.ones_like(new_row)
        if (rows := self._options.rows) is not None:
            deepmimo.check_rows(rows, int(new_row.sum()))
            wanted = np.isin(np.cumsum(new_row), rows)
        for link, set_m in zip(links, positions_m, strict=True):
            users, wanted = np.split(wanted, [len(set_m)])
            if users.any():
                yield from self._set_rays(link, set_m, users)

    def _set_rays(self, link: str, set_m: Floats, users: Bools) -> Iterator[Rays]:
        chosen_m, table = set_m[users], [self._load(name, link)[users] for name in _QUANTITIES]
        los = None
        if any(self._folder.glob(f"inter{link}.*")):  # A path's interactions; 0 is none
            los = ((self._load("inter", link)[users] == 0) & np.isfinite(table[0])).any(axis=1)
        for span in row_chunks(len(chosen_m), row_bytes=2048):
            quantities = (values[span] for values in table)
            yield Rays.from_table(chosen_m[span], None if los is None else los[span], *quantities)

    def _user_links(self, station: int) -> list[str]:
        transmitter = self._transmitters[station - 1]
        links = {key[2]: link for key, link in self._links.items() if key[:2] == transmitter}
        chosen = self._options.user_set
        sets = links.keys() - self._station_sets if chosen is None else links.keys() & {chosen}
        if not sets:
            raise SurveyError(
                f"station {station} of {self._folder.name} has rays only to receiver sets "
                f"{list(links)}, and sets {sorted(self._station_sets)} are stations; "
                "fetch the users' files, or choose a set with --user-set"
            )
        return [links[number] for number in sorted(sets)]

    def _load(self, quantity: str, link: str) -> Floats:
        paths = (self._folder / f"{quantity}{link}{suffix}" for suffix in (".mat", ".npz"))
        path = next((path for path in paths if path.exists()), None)
        if path is None:
            raise SurveyError(f"{self._folder.name} lacks {quantity}{link}.mat")
        return list_variables(path)[quantity].whole()
