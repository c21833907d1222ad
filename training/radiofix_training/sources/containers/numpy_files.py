"""NumPy .npy and .npz files."""

import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any

from numpy.lib import format as npy
from numpy.typing import NDArray

from radiofix.files.raw_arrays import RawArray
from radiofix_training.sources.containers.variable import Variable

UNNAMED = "array"  # What the one array in an .npy file is called

Opener = Callable[[], AbstractContextManager[IO[bytes]]]


def npy_variables(path: Path) -> dict[str, Variable]:
    return {UNNAMED: _variable(lambda: path.open("rb"))}


def npz_variables(path: Path) -> dict[str, Variable]:
    with zipfile.ZipFile(path) as archive:
        members = [member for member in archive.namelist() if member.endswith(".npy")]
    return {member[:-4]: _variable(partial(_open_member, path, member)) for member in members}


@contextmanager
def _open_member(path: Path, member: str) -> Iterator[IO[bytes]]:
    with zipfile.ZipFile(path) as archive, archive.open(member) as stream:
        yield stream


def _variable(opened: Opener) -> Variable:
    def whole() -> NDArray[Any]:
        with opened() as stream:
            return npy.read_array(stream)

    def slices(axis: int, spans: Iterable[slice]) -> Iterator[NDArray[Any]]:
        with opened() as stream:
            yield from RawArray.from_npy(stream).slices(stream, axis, spans)

    with opened() as stream:
        shape, _, dtype = RawArray.from_npy(stream)
    return Variable(shape, dtype, whole, slices)
