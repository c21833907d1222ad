"""From the rays between a base station and its users to CSI: Salihu et al., eqs. (1) to (4)."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from radiofix.arrays import Bools, Csi, Floats
from radiofix.errors import InputError
from radiofix.files.survey import Survey, row_chunks

MOST_VALUES = 1 << 24  # In one sample


@dataclass(frozen=True)
class Rays:
    """Each user's paths, in any order. A path that does not exist has zero gain."""

    positions_m: Floats  # (users, 2)
    los: Bools | None  # (users,)
    gain: Csi  # (users, paths): the root of the path's power, with its phase at the carrier
    delay_s: Floats  # (users, paths)
    azimuth_rad: Floats  # (users, paths), at the base station, anticlockwise from x
    zenith_rad: Floats  # (users, paths), at the base station, down from z

    @classmethod
    def from_table(
        cls,
        positions_m: Floats,
        los: Bools | None,
        power_db: Floats,
        phase_deg: Floats,
        delay_s: Floats,
        azimuth_deg: Floats,
        zenith_deg: Floats,
    ) -> Self:
        """From a ray tracer's usual units, where NaN power marks a path that does not exist."""
        table = np.array([power_db, phase_deg, delay_s, azimuth_deg, zenith_deg], np.float64)
        exists = np.isfinite(table[0])
        power_db, phase_deg, delay_s, *angles_deg = np.where(exists, table, 0)
        gain = exists * 10 ** (power_db / 20) * np.exp(1j * np.radians(phase_deg))
        return cls(
            positions_m[:, :2].astype(np.float64), los, gain, delay_s, *np.radians(angles_deg)
        )


@dataclass(frozen=True)
class Radio:
    """An upright half-wavelength array and its OFDM grid. The defaults are the paper's Table I."""

    rows: int = 8
    columns: int = 16
    facing_deg: float = 90.0  # Clockwise from north. Facing east, the columns count up along y.
    bandwidth_hz: float = 20e6
    fft_size: int = 1024
    subcarriers: range = range(1, 2)
    paths: int = 5

    def __post_init__(self) -> None:
        if min(self.rows, self.columns, self.paths) < 1:
            raise InputError("the array's rows and columns and the path count must be at least 1")
        if not (0 < self.bandwidth_hz < math.inf and math.isfinite(self.facing_deg)):
            raise InputError("the bandwidth must be above zero, and it and the bearing finite")
        kept = self.subcarriers
        if not kept or not (0 <= kept[0] < self.fft_size and 0 <= kept[-1] < self.fft_size):
            raise InputError(
                f"the subcarriers must lie between 0 and {self.fft_size - 1}, as the FFT size is "
                f"{self.fft_size}; got {kept.start}:{kept.stop}"
            )
        if self.rows * self.columns * len(kept) > MOST_VALUES:
            raise InputError(f"a sample may have at most {MOST_VALUES:,} values; ask for fewer")

    @classmethod
    def with_defaults(cls, array: tuple[int, ...] | None, **settings: Any) -> Self:
        """The array is (rows, columns). A setting that is None keeps its default."""
        if array and len(array) != 2:
            raise InputError("the array needs its rows and its columns, such as 8x16 or 1x16")
        settings.update(zip(("rows", "columns"), array or (), strict=False))
        return cls(**{name: value for name, value in settings.items() if value is not None})


def csi_from_rays(rays: Rays, radio: Radio, users: slice = slice(None)) -> Csi:
    """(users, rows, columns, subcarriers), from each user's strongest paths.

    Eq. (1) as printed leaves out each path's own phase and gives the delay a positive sign. This
    follows DeepMIMO, the paper's source, which also drops paths that outlast the OFDM symbol.
    """
    strongest = np.argsort(-np.abs(rays.gain[users]), axis=1, kind="stable")[:, : radio.paths]
    gain, delay_s, azimuth, zenith = (
        np.take_along_axis(values[users], strongest, axis=1)[..., None]
        for values in (rays.gain, rays.delay_s, rays.azimuth_rad, rays.zenith_rad)
    )
    symbols = delay_s.astype(np.float64) * radio.bandwidth_hz / radio.fft_size
    amplitude = gain * (symbols < 1) / math.sqrt(radio.fft_size)
    tones = amplitude * np.exp(-2j * np.pi * symbols * np.array(radio.subcarriers))  # Eq. (1)
    off_broadside = azimuth - math.radians(90 - radio.facing_deg)
    along_y = _steering(np.sin(zenith) * np.sin(off_broadside), radio.columns)  # Eq. (3)
    along_z = _steering(np.cos(zenith), radio.rows)  # Eq. (4)
    array = along_z[..., :, None] * along_y[..., None, :]  # Eq. (2)
    csi: Csi = np.einsum("uprc,upk->urck", array, tones, optimize=True).astype(np.complex64)
    return csi


def survey_from_rays(batches: Iterable[Rays], radio: Radio) -> Iterator[Survey]:
    """The survey in pieces of bounded size. A user that no path reaches has all-zero CSI."""
    for rays in batches:
        paths = min(radio.paths, rays.gain.shape[1])
        values = radio.rows * radio.columns * max(len(radio.subcarriers), paths)
        for users in row_chunks(len(rays.gain), row_bytes=16 * values):
            los = None if rays.los is None else rays.los[users]
            yield Survey(csi_from_rays(rays, radio, users), rays.positions_m[users], los=los)


def _steering(direction_cosine: Floats, elements: int) -> Csi:
    steering: Csi = np.exp(1j * np.pi * direction_cosine * np.arange(elements))
    return steering
