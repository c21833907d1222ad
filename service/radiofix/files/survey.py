"""The survey: an .npz of CSI with positions, read and written in pieces of bounded size."""

import math
import shutil
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any, Self

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from radiofix.arrays import Bools, Csi, Floats, Ints
from radiofix.errors import SurveyError
from radiofix.files.atomic import whole_file
from radiofix.files.raw_arrays import RawArray

CHUNK_BYTES = 8 << 20


@dataclass(frozen=True)
class Survey:
    """Samples in memory: a whole survey or a piece of one."""

    csi: Csi
    positions_m: Floats  # (samples, 2), float64: map-grid coordinates need it.
    run: NDArray[Any] | None = None  # (samples,), numbers or text
    los: Bools | None = None

    def __len__(self) -> int:
        return len(self.csi)

    def __getitem__(self, rows: slice | Ints | Bools) -> "Survey":
        return Survey(
            self.csi[rows],
            self.positions_m[rows],
            None if self.run is None else self.run[rows],
            None if self.los is None else self.los[rows],
        )

    @classmethod
    def join(cls, pieces: Sequence["Survey"]) -> Self:
        columns = zip(*((p.csi, p.positions_m, p.run, p.los) for p in pieces), strict=True)
        joined: list[Any] = [None if c[0] is None else np.concatenate(c) for c in columns]
        return cls(*joined)


def has_signal(csi: Csi) -> Bools:
    """(batch,): false where a sample is all zeros, which means that nothing was heard."""
    return np.asarray(csi.any(axis=tuple(range(1, csi.ndim))))


def look_like_degrees(positions_m: Floats) -> bool:
    """Whether they differ, yet so little that they are likelier latitude and longitude."""
    span_m, reach_m = np.ptp(positions_m, axis=0).max(), abs(positions_m).max(axis=0)
    return bool(0 < span_m < 0.1 and reach_m.min() <= 90 and reach_m.max() <= 360)


def row_chunks(rows: int, row_bytes: int) -> Iterator[slice]:
    """Slices that cover the rows in order, each of about `CHUNK_BYTES` or else one row."""
    step = max(1, CHUNK_BYTES // row_bytes)
    return (slice(start, min(start + step, rows)) for start in range(0, rows, step))


class CsiFile:
    """The `csi` of an .npz, which need not have positions and may be larger than memory."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with self._open("csi") as stream:
            shape, _, dtype = RawArray.from_npy(stream)
        if dtype.kind != "c":
            raise SurveyError(
                f"csi in {path.name} is {dtype}, not complex; "
                "`radiofix import` joins real and imaginary parts"
            )
        if len(shape) not in (2, 3, 4) or 0 in shape:
            raise SurveyError(
                f"csi in {path.name} has shape {shape}; expected (samples, antennas, subcarriers) "
                "or (samples, rows, columns, subcarriers), with at least one sample"
            )
        self.samples = shape[0]
        self.csi_shape = shape[1:] if len(shape) > 2 else (shape[1], 1)

    def check_shape(self, csi_shape: tuple[int, ...], model: str) -> None:
        """Refuse samples of another shape. They may be flattened, or differ in axes of length 1."""
        found, full = ([n for n in shape if n > 1] for shape in (self.csi_shape, csi_shape))
        if found not in (full, [math.prod(csi_shape)]):
            raise SurveyError(
                f"the samples of {self.path.name} have shape {self.csi_shape} but model {model!r} "
                f"takes {csi_shape}; `radiofix import` can reorder axes"
            )

    def csi_chunks(self) -> Iterator[Csi]:
        """Every sample in order, as complex64, checked to be finite."""
        start = 0
        for stored in self._stored_chunks():
            with np.errstate(over="ignore"):
                csi = np.ascontiguousarray(stored, np.complex64).reshape(-1, *self.csi_shape)
            self._check_finite("csi", csi, start)
            start += len(csi)
            yield csi

    def _stored_chunks(self) -> Iterator[Csi]:
        with self._open("csi") as stream:
            stored = RawArray.from_npy(stream)
            sample_bytes = math.prod(self.csi_shape) * stored.dtype.itemsize
            yield from stored.slices(stream, 0, row_chunks(self.samples, sample_bytes))

    def _check_finite(self, name: str, values: NDArray[Any], start: int = 0) -> None:
        finite = np.isfinite(values).reshape(len(values), -1).all(axis=1)
        if not finite.all():
            raise SurveyError(
                f"{name} in {self.path.name} is NaN or infinite at sample "
                f"{start + int(finite.argmin())} (counting from 0); remove such samples"
            )

    @contextmanager
    def _open(self, name: str) -> Iterator[IO[bytes]]:
        try:
            with zipfile.ZipFile(self.path) as archive:
                self.variables = [member.removesuffix(".npy") for member in archive.namelist()]
                if name not in self.variables:
                    raise SurveyError(
                        f"{self.path.name} has no {name!r}, only {self.variables}; "
                        "`radiofix import` can name the variables"
                    )
                with archive.open(f"{name}.npy") as stream:
                    yield stream
        except zipfile.BadZipFile as error:
            raise SurveyError(
                f"{self.path.name} is not a whole .npz file ({error}); "
                "`radiofix import` converts other formats"
            ) from error
        except (OSError, ValueError, EOFError, zlib.error) as error:
            raise SurveyError(f"cannot read {name} from {self.path.name}: {error}") from error


class SurveyFile(CsiFile):
    """A survey on disk. Positions and labels are in memory; CSI is read in chunks."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.positions_m = self._read_positions()
        self.run = self._read_label("run")
        los = self._read_label("los")
        if los is not None and los.dtype.kind not in "biuf":
            raise SurveyError(f"los in {path.name} is {los.dtype}; expected true/false or 1/0")
        self.los: Bools | None = None if los is None else los > 0

    def chunks(self) -> Iterator[Survey]:
        start = 0
        for csi in self.csi_chunks():
            rows = slice(start, start + len(csi))
            labels = (None if label is None else label[rows] for label in (self.run, self.los))
            yield Survey(csi, self.positions_m[rows], *labels)
            start = rows.stop

    def _read_positions(self) -> Floats:
        with self._open("positions") as stream:
            positions = npy.read_array(stream)
        shapes = [(self.samples, 2), (self.samples, 3)]
        if positions.shape not in shapes or positions.dtype.kind not in "iuf":
            raise SurveyError(
                f"positions in {self.path.name} is {positions.dtype} of shape {positions.shape}; "
                f"expected real numbers of shape {shapes[0]}, one row for each sample of csi"
            )
        self._check_finite("positions", positions[:, :2])
        return positions[:, :2].astype(np.float64)

    def _read_label(self, name: str) -> NDArray[Any] | None:
        if name not in self.variables:
            return None
        with self._open(name) as stream:
            label = npy.read_array(stream)
        if label.size != self.samples:
            raise SurveyError(
                f"{name} in {self.path.name} has {label.size} values for {self.samples} samples"
            )
        return label.ravel()


def read_survey(path: Path) -> Survey:
    """A whole survey in memory, all-zero samples included."""
    return Survey.join(list(SurveyFile(path).chunks()))


def write_survey(pieces: Iterable[Survey], path: Path) -> int:
    """Write the pieces as one survey, whole or not at all, holding one piece's CSI at a time.

    Returns the number of samples. Positions with no columns are left out, for `CsiFile` to read.
    """
    with whole_file(path) as draft, TemporaryFile(dir=draft.parent) as spool:
        labels: list[Survey] = []
        forms: list[str] = []
        for piece in filter(len, pieces):
            forms = sorted({*forms, _form(piece)})
            if len(forms) > 1:
                raise SurveyError(f"the samples differ: some have {forms[0]}; others {forms[1]}")
            spool.write(np.ascontiguousarray(piece.csi, np.complex64).data)
            shape, no_csi = piece.csi.shape[1:], np.empty((len(piece), 0), np.complex64)
            labels.append(deepcopy(replace(piece, csi=no_csi)))  # A view would keep its base alive.
        if not labels:
            raise SurveyError("there are no samples to write")
        whole = Survey.join(labels)
        spool.seek(0)
        _write_archive(draft, spool, (len(whole), *shape), whole)
    return len(whole)


def _form(piece: Survey) -> str:
    labels = [name for name in ("run", "los") if getattr(piece, name) is not None]
    return " and ".join([f"csi of shape {piece.csi.shape[1:]}", *labels])


def _write_archive(path: Path, csi: IO[bytes], shape: tuple[int, ...], labels: Survey) -> None:
    columns = {"positions": labels.positions_m, "run": labels.run, "los": labels.los}
    with zipfile.ZipFile(path, "w") as archive:
        with archive.open("csi.npy", "w", force_zip64=True) as member:
            header = {"descr": np.dtype(np.complex64).str, "fortran_order": False, "shape": shape}
            npy.write_array_header_1_0(member, header)
            shutil.copyfileobj(csi, member, CHUNK_BYTES)
        for name, column in columns.items():
            if column is not None and column.size:
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    npy.write_array(member, column, allow_pickle=False)
