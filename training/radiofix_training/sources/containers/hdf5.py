"""HDF5 files, MATLAB v7.3 among them."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

import h5py
import numpy as np
from numpy.typing import NDArray

from radiofix.files.raw_arrays import RawArray
from radiofix_training.sources.containers.variable import Variable, join_parts


def hdf5_variables(path: Path) -> dict[str, Variable]:
    def add(name: str, node: Any) -> None:
        if isinstance(node, h5py.Dataset) and node.shape and not name.startswith("#"):
            matlab = header == b"MATLAB" or "MATLAB_class" in node.attrs
            variables[name] = _variable(path, node, matlab)

    variables: dict[str, Variable] = {}
    with path.open("rb") as stream, h5py.File(path) as file:
        header = stream.read(6)
        file.visititems(add)
    return variables


def _variable(path: Path, dataset: Any, matlab: bool) -> Variable:
    """MATLAB writes an array's axes in reverse, and complex numbers as a pair of fields."""
    name = dataset.name
    raw = RawArray(dataset.shape[::-1] if matlab else dataset.shape, matlab, dataset.dtype)

    def whole() -> NDArray[Any]:
        with h5py.File(path) as file:
            return _values(file[name], matlab)

    def slices(axis: int, spans: Iterable[slice]) -> Iterator[NDArray[Any]]:
        with _plain_bytes(path, name) as stream:
            yield from map(_join_fields, raw.slices(stream, axis, spans))

    return Variable(raw.shape, _join_fields(np.empty(0, raw.dtype)).dtype, whole, slices)


def _values(dataset: Any, matlab: bool) -> NDArray[Any]:
    if h5py.check_string_dtype(dataset.dtype):
        return np.array(dataset.asstr("utf-8")[()], str)
    values: NDArray[Any] = dataset[()].T if matlab else dataset[()]
    if h5py.check_ref_dtype(dataset.dtype):  # A cell array
        return np.array([_values(dataset.file[ref], matlab).item() for ref in values.flat])
    if dataset.attrs.get("MATLAB_class") in (b"char", "char"):
        return np.array(["".join(map(chr, row)) for row in values])
    return _join_fields(values)


@contextmanager
def _plain_bytes(path: Path, name: str) -> Iterator[IO[bytes]]:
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
            return join_parts(values[fields[real]], values[fields[imag]])
    return values
