"""The steps that every imported sample goes through, whatever its format."""

import math
import struct
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np

from radiofix.errors import RadiofixError, SurveyError
from radiofix.files.survey import Survey, look_like_degrees
from radiofix_training.sources.formats import Format, check_options, format_of
from radiofix_training.sources.options import Options


class Import:
    """The samples of some sources, one after another, in pieces ready for `write_survey`."""

    def __init__(self, sources: Sequence[Path], options: Options) -> None:
        self._sources = [(source, format_of(source)) for source in sources]
        self._options = options
        self.samples: int | None = None  # How many will be read, once that is known
        self.skipped = 0
        for source, found in self._sources:
            check_options(source, found, options)

    def __iter__(self) -> Iterator[Survey]:
        corners_m = []
        for source, found in self._sources:
            for piece in self._pieces(source, found):
                if found.unit_is_unknown and piece.positions_m.size:
                    corners_m += [piece.positions_m.min(axis=0), piece.positions_m.max(axis=0)]
                yield piece
        if corners_m and not self._options.position_unit and look_like_degrees(np.array(corners_m)):
            raise SurveyError(
                f"the positions span only {np.ptp(corners_m, axis=0).max():.2g}, so they look like "
                "degrees; project them to a map grid in metres, as pyproj does, or else give "
                "their --position-unit"
            )

    def _pieces(self, source: Path, found: Format) -> Iterator[Survey]:
        with _naming(source):
            samples, pieces = found.read(source, self._options)
            self.samples = samples if len(self._sources) == 1 else None
            start = 0
            for piece in pieces:
                shaped = self._shape(piece, pick_subcarriers=not found.has_rays)
                if self._options.run_per_file:
                    shaped = replace(shaped, run=np.full(len(piece), str(source)))
                yield self._finite(shaped, source, start)
                start += len(piece)
            if not start:
                raise SurveyError(f"{source.name} has no samples")

    def _shape(self, piece: Survey, pick_subcarriers: bool) -> Survey:
        csi, shape, kept = piece.csi, self._options.shape, self._options.subcarriers
        if shape:
            if len(shape) not in (2, 3) or math.prod(shape) != csi[0].size:
                raise SurveyError(
                    f"--shape is {shape} but a sample has shape {csi.shape[1:]}; give ANTENNAS x "
                    f"SUBCARRIERS or ROWS x COLUMNS x SUBCARRIERS, {csi[0].size} values in all"
                )
            csi = csi.reshape(-1, *shape)
        if kept is not None and pick_subcarriers:
            if not kept or kept[-1] >= csi.shape[-1]:
                raise SurveyError(f"--subcarriers must lie within 0:{csi.shape[-1]}")
            csi = csi[..., kept.start : kept.stop : kept.step]
        with np.errstate(over="ignore"):
            return replace(piece, csi=csi.astype(np.complex64, copy=False))

    def _finite(self, piece: Survey, source: Path, start: int) -> Survey:
        finite = np.ones(len(piece), bool)
        for name, values, file in (
            ("CSI", piece.csi, source),
            ("position", piece.positions_m, self._options.positions_file or source),
        ):
            finite &= np.isfinite(values).all(axis=tuple(range(1, values.ndim)))
            if not (finite.all() or self._options.skip_invalid):
                raise SurveyError(
                    f"the {name} of sample {start + finite.argmin()} (counting from 0) in "
                    f"{file.name} is NaN or infinite; --skip-invalid leaves such samples out"
                )
        self.skipped += len(piece) - int(finite.sum())
        return piece if finite.all() else piece[finite]


@contextmanager
def _naming(source: Path) -> Iterator[None]:
    """Turn what the libraries raise on a damaged file into a message that names it."""
    try:
        yield
    except RadiofixError:
        raise
    except KeyError as error:
        raise SurveyError(f"cannot read {source.name}: {error} is missing") from error
    except (
        OSError,
        ValueError,
        EOFError,
        IndexError,
        zipfile.BadZipFile,
        zlib.error,
        struct.error,
    ) as error:
        raise SurveyError(f"cannot read {source.name}: {error}") from error
