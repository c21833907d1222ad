"""The named arrays in NumPy, MATLAB and HDF5 files, with their axes as their maker saw them."""

import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

import h5py
import numpy as np
import scipy.io
from numpy.lib import format as npy
from numpy.typing import NDArray
from scipy.io.matlab import MatReadError

from radiofix.errors import SurveyError
from radiofix.files.raw_arrays import RawArray

SUFFIXES = (".npz", ".npy", ".mat", ".h5", ".hdf5", ".hdf")
UNNAMED = "array"  # What the one array in an .npy file is called
_OTHER_WAYS = {
    "csi": ", or with --real and --imag, or --amplitude and --phase",
    "positions": ", or give --positions-file, --at X Y or --no-positions",
}

Opener = Callable[[], AbstractContextManager[IO[bytes]]]


@dataclass(frozen=True)
class Variable:
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    whole: Callable[[], NDArray[Any]]
    slices: Callable[[int, Iterable[slice]], Iterator[NDArray[Any]]]  # As `RawArray.slices`


def list_variables(path: Path) -> dict[str, Variable]:
    """A field of a struct, or a member of a group, is named `outer/inner`."""
    if h5py.is_hdf5(path):
        return _hdf5_variables(path)
    if path.suffix.lower() == ".mat":
        return dict(_matlab_variables(load_matlab(path).items()))
    if path.suffix.lower() == ".npy":
        return {UNNAMED: _npy_variable(lambda: path.open("rb"))}
    if path.suffix.lower() != ".npz":
        raise SurveyError(f"{path.name} is not a NumPy, MATLAB or HDF5 file")
    with zipfile.ZipFile(path) as archive:
        members = [member for member in archive.namelist() if member.endswith(".npy")]
    return {member[:-4]: _npy_variable(partial(_open_member, path, member)) for member in members}


def load_matlab(path: Path) -> dict[str, Any]:
    """A v5 file, whole: SciPy cannot read one in pieces, but the format caps arrays at 2 GB."""
    try:
        loaded = scipy.io.loadmat(path)
    except (MatReadError, NotImplementedError, TypeError, ValueError, IndexError, OSError) as error:
        raise SurveyError(f"{path.name} is not a whole MATLAB file ({error})") from error
    return {name: values for name, values in loaded.items() if not name.startswith("__")}


def find_variable(
    variables: Mapping[str, Variable], option: str, name: str | None, path: Path
) -> Variable:
    """The variable that an option names, or else the one called as the option is."""
    wanted = name or (UNNAMED if path.suffix.lower() == ".npy" else option)
    alike = [found for found in variables if found.lower() == wanted.lower()]
    if wanted in variables or len(alike) == 1:
        return variables[wanted if wanted in variables else alike[0]]
    listed = [f"{key} {found.shape} {found.dtype.name}" for key, found in variables.items()]
    raise SurveyError(
        f"{path.name} has no variable {wanted!r}; it holds {', '.join(listed[:12]) or 'none'}"
        f"{' and more' if listed[12:] else ''}. "
        f"Name it with --{option}{_OTHER_WAYS.get(option, '')}"
    )


@contextmanager
def _open_member(path: Path, member: str) -> Iterator[IO[bytes]]:
    with zipfile.ZipFile(path) as archive, archive.open(member) as stream:
        yield stream


def _npy_variable(opened: Opener) -> Variable:
    def whole() -> NDArray[Any]:
        with opened() as stream:
            return npy.read_array(stream)

    def slices(axis: int, spans: Iterable[slice]) -> Iterator[NDArray[Any]]:
        with opened() as stream:
            yield from RawArray.from_npy(stream).slices(stream, axis, spans)

    with opened() as stream:
        shape, _, dtype = RawArray.from_npy(stream)
    return Variable(shape, dtype, whole, slices)


def _matlab_variables(named: Iterable[tuple[str, Any]]) -> Iterator[tuple[str, Variable]]:
    for name, values in named:
        if not isinstance(values, np.ndarray):  # A sparse matrix
            continue
        if values.dtype.names and values.size == 1:
            fields = values.dtype.names
            yield from _matlab_variables((f"{name}/{f}", values[f].item()) for f in fields)
        else:
            yield name, _loaded_variable(values)


def _loaded_variable(values: NDArray[Any]) -> Variable:
    def whole() -> NDArray[Any]:
        return np.array([cell.item() for cell in values.flat]) if values.dtype == "O" else values

    def slices(axis: int, spans: Iterable[slice]) -> Iterator[NDArray[Any]]:
        return (values[(slice(None),) * axis + (span,)] for span in spans)

    return Variable(values.shape, values.dtype, whole, slices)


def _hdf5_variables(path: Path) -> dict[str, Variable]:
    def add(name: str, node: Any) -> None:
        if isinstance(node, h5py.Dataset) and node.shape and not name.startswith("#"):
            matlab = header == b"MATLAB" or "MATLAB_class" in node.attrs
            variables[name] = _hdf5_variable(path, node, matlab)

    variables: dict[str, Variable] = {}
    with path.open("rb") as stream, h5py.File(path) as file:
        header = stream.read(6)
        file.visititems(add)
    return variables


def _hdf5_variable(path: Path, dataset: Any, matlab: bool) -> Variable:
    """MATLAB writes an array's axes in reverse, and complex numbers as a pair of fields."""
    name = dataset.name
    raw = RawArray(dataset.shape[::-1] if matlab else dataset.shape, matlab, dataset.dtype)

    def whole() -> NDArray[Any]:
        with h5py.File(path) as file:
            return _hdf5_values(file[name], matlab)

    def slices(axis: int, spans: Iterable[slice]) -> Iterator[NDArray[Any]]:
        with _hdf5_bytes(path, name) as stream:
            yield from map(_join_fields, raw.slices(stream, axis, spans))

    return Variable(raw.shape, _join_fields(np.empty(0, raw.dtype)).dtype, whole, slices)


def _hdf5_values(dataset: Any, matlab: bool) -> NDArray[Any]:
    if h5py.check_string_dtype(dataset.dtype):
        return np.array(dataset.asstr("utf-8")[()], str)
    values: NDArray[Any] = dataset[()].T if matlab else dataset[()]
    if h5py.check_ref_dtype(dataset.dtype):  # A cell array
        return np.array([_hdf5_values(dataset.file[ref], matlab).item() for ref in values.flat])
    if dataset.attrs.get("MATLAB_class") in (b"char", "char"):
        return np.array(["".join(map(chr, row)) for row in values])
    return _join_fields(values)


@contextmanager
def _hdf5_bytes(path: Path, name: str) -> Iterator[IO[bytes]]:
    """A stream at the dataset's plain bytes.

    Compressed chunks are unpacked to disk once. Read across them, as samples often lie, each
    would be unpacked again for every piece of the survey.
    """
    with h5py.File(path) as file:
        dataset = file[name]
        contiguous = (
            not dataset.chunks and dataset.id.get_offset() and dataset.id.get_storage_size()
        )
        with path.open("rb") if contiguous else TemporaryFile() as stream:
            if not contiguous:
                for chunk in dataset.iter_chunks() if dataset.chunks else [...]:
                    # Mapped afresh each time, so that the pages written do not stay resident
                    np.memmap(stream, dataset.dtype, "r+", 0, dataset.shape)[chunk] = dataset[chunk]
            stream.seek(dataset.id.get_offset() if contiguous else 0)
            yield stream


def _join_fields(values: NDArray[Any]) -> NDArray[Any]:
    fields = {name.lower(): name for name in values.dtype.names or ()}
    for real, imag in (("real", "imag"), ("re", "im")):
        if fields.keys() == {real, imag}:
            joined = values[fields[real]].astype(np.result_type(values.dtype[0], np.complex64))
            joined.imag = values[fields[imag]]
            return joined
    return values
