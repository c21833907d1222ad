"""A survey file, checked and measured for training."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from scipy.spatial import KDTree

from radiofix.arrays import Floats
from radiofix.errors import SurveyError
from radiofix.files.survey import Survey, SurveyFile, has_signal, look_like_degrees
from radiofix.localisation.area import SurveyedArea
from radiofix.localisation.samples import LARGEST_VALUE
from radiofix_training.localiser.splits import count_places, place_numbers

VALUES_IN_MEMORY = 64 << 20  # Complex values, at 8 bytes each
PREVIEW_VALUES = 1 << 21
STRAY_FACTOR = 50
FEWEST_PLACES = 20  # The fewest that can vouch for 95%


@dataclass(frozen=True)
class Site:
    file: SurveyFile
    positions_m: Floats  # Of every sample that has a signal
    preview: Survey  # A few of them, from all through the file

    @classmethod
    def read(cls, path: Path) -> Self:
        file = SurveyFile(path)
        stride = math.ceil(file.samples / max(PREVIEW_VALUES // math.prod(file.csi_shape), 16))
        heard_m, preview, count = [], [], 0
        for chunk in file.chunks():
            if np.abs(chunk.csi.view(np.float32)).max() > LARGEST_VALUE:
                raise SurveyError(f"csi has values beyond ±{LARGEST_VALUE:g}; check its units")
            heard = np.flatnonzero(has_signal(chunk.csi))
            heard_m.append(chunk.positions_m[heard])
            preview.append(chunk[heard[-count % stride :: stride]])
            count += len(heard)
        site = cls(file, np.concatenate(heard_m), Survey.join(preview))
        if count:
            _refuse_strays(site.positions_m)
        if (places := count_places(site.positions_m)) < FEWEST_PLACES:
            raise SurveyError(
                f"{path.name} has a signal at {places} different positions ({site.dropped} of its "
                f"{file.samples} samples are all zero); at least {FEWEST_PLACES} are needed"
            )
        if look_like_degrees(site.positions_m):
            raise SurveyError(
                f"the positions in {path.name} span under 0.1, so they look like degrees; "
                "project them to a map grid in metres, as pyproj does"
            )
        return site

    @property
    def dropped(self) -> int:
        return self.file.samples - len(self.positions_m)

    def pieces(self, values_kept: int, rng: np.random.Generator) -> Iterator[Survey]:
        """The samples with a signal, thinned at random if so many values each would not fit."""
        share = VALUES_IN_MEMORY / (values_kept * len(self.positions_m))
        for chunk in self.file.chunks():
            if piece := chunk[has_signal(chunk.csi) & (rng.random(len(chunk)) < share)]:
                yield piece

    def area(self, origin_m: Floats) -> SurveyedArea:
        return surveyed_area(self.positions_m, origin_m)


def _refuse_strays(positions_m: Floats) -> None:
    """One position logged as 0, 0 in a map-grid survey would set the scale of everything."""
    distance_m = np.hypot(*(positions_m - np.median(positions_m, axis=0)).T)
    usual_m = np.quantile(distance_m, 0.95, method="lower")
    if 0 < STRAY_FACTOR * usual_m < distance_m.max():
        raise SurveyError(
            f"position {positions_m[distance_m.argmax()].tolist()} is {distance_m.max():,.0f} m "
            f"from the middle of a survey that mostly lies within {usual_m:,.1f} m of it; "
            "remove such samples, or train a separate model for that place"
        )


def surveyed_area(positions_m: Floats, origin_m: Floats) -> SurveyedArea:
    """In cells wide enough to close the ordinary gaps between surveyed positions, and no wider."""
    places_m = positions_m[np.unique(place_numbers(positions_m), return_index=True)[1]]
    gaps_m, _ = KDTree(places_m).query(places_m[:: 1 + len(places_m) // 20_000], k=[5])
    return SurveyedArea.around(positions_m, origin_m, float(np.quantile(gaps_m, 0.9)))
