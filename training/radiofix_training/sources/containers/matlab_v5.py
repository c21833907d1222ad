"""MATLAB files up to v7.

SciPy loads a variable whole, at twice its size. So numeric arrays, which may be large, are read
from their plain bytes here, and SciPy gets the rest: text, cells and structs.
"""

import io
import struct
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from radiofix.errors import SurveyError
from radiofix.files.raw_arrays import RawArray
from radiofix_training.sources.containers.variable import Variable, join_parts

_COMPRESSED, _COMPLEX_FLAG, _NUMERIC_CLASSES = 15, 0x800, range(6, 16)
_TYPES = {
    1: "i1",
    2: "u1",
    3: "i2",
    4: "u2",
    5: "i4",
    6: "u4",
    7: "f4",
    9: "f8",
    12: "i8",
    13: "u8",
}
_BLOCK_BYTES = 1 << 16


def load_matlab(path: Path, content: Any = None) -> dict[str, Any]:
    """Every variable of the file, or of a stream that stands in for it, in memory."""
    from scipy.io.matlab import MatReadError, loadmat  # Slow to import, and seldom needed.

    try:
        loaded = loadmat(content or path)
    except (MatReadError, NotImplementedError, TypeError, ValueError, IndexError, OSError) as error:
        raise SurveyError(f"{path.name} is not a whole MATLAB file ({error})") from error
    return {name: values for name, values in loaded.items() if not name.startswith("__")}


def matlab_variables(path: Path) -> dict[str, Variable]:
    numeric = {}
    with path.open("rb") as stream:
        header, rest = stream.read(128), bytearray()
        order = {b"IM": "<", b"MI": ">"}.get(header[126:])
        if order is None:  # Version 4, or not MATLAB's at all
            return dict(_loaded_variables(load_matlab(path).items()))
        while tag := stream.read(8):
            kind, size = struct.unpack(f"{order}2I", tag.ljust(8, b"\xff"))
            element = _Element(path, order, stream.tell() - 8, size, kind == _COMPRESSED)
            if stream.tell() + size > path.stat().st_size:
                raise SurveyError(f"{path.name} is cut short")
            if found := element.numeric_variable():
                numeric[found[0]] = found[1]
                stream.seek(size, io.SEEK_CUR)
            else:
                rest += tag + stream.read(size)
    others = load_matlab(path, io.BytesIO(header + rest)) if rest else {}
    return numeric | dict(_loaded_variables(others.items()))


class _Element(NamedTuple):
    """One variable: a tag, then the fields flags, shape, name, real part and imaginary part."""

    path: Path
    order: str
    start: int
    size: int
    compressed: bool

    def numeric_variable(self) -> tuple[str, Variable] | None:
        head = io.BytesIO(next(self._unpacked(), b"")[8:])
        flags = int(self._read_field(head)[0])
        if flags & 0xFF not in _NUMERIC_CLASSES:
            return None
        shape = tuple(self._read_field(head).tolist())
        name = self._read_field(head).tobytes().decode()
        data_at, parts = 8 + head.tell(), 2 if flags & _COMPLEX_FLAG else 1
        dtype, _, _ = self._read_tag(head)

        def slices(axis: int, spans: Iterable[slice]) -> Iterator[NDArray[Any]]:
            with ExitStack() as stack:
                path, start = stack.enter_context(self._plain_file())
                readers, field_at, listed = [], start + data_at, list(spans)
                for _ in range(parts):
                    stream = stack.enter_context(path.open("rb"))
                    stream.seek(field_at)
                    stored, _, field_at = self._read_tag(stream)  # Each part has its own type.
                    readers.append(RawArray(shape, True, stored).slices(stream, axis, listed))
                yield from map(join_parts, *readers) if parts == 2 else readers[0]

        def whole() -> NDArray[Any]:
            (values,) = slices(len(shape) - 1, [slice(0, shape[-1])])
            return values

        dtype = np.result_type(dtype, np.complex64) if parts == 2 else dtype
        return name, Variable(shape, dtype, whole, slices)

    def _read_tag(self, stream: IO[bytes]) -> tuple[np.dtype[Any], int, int]:
        """A field's type, its bytes, and where the next field starts. Its data comes next."""
        start, (word,) = stream.tell(), struct.unpack(f"{self.order}I", stream.read(4))
        packed_size, kind = divmod(word, 1 << 16)  # Four bytes or fewer sit inside the tag.
        size = packed_size or struct.unpack(f"{self.order}I", stream.read(4))[0]
        end = start + 8 + (0 if packed_size else -(-size // 8) * 8)
        return np.dtype(self.order + _TYPES.get(kind, "u1")), size, end

    def _read_field(self, stream: IO[bytes]) -> NDArray[Any]:
        dtype, size, end = self._read_tag(stream)
        values = np.frombuffer(stream.read(size), dtype)
        stream.seek(end)
        return values

    def _unpacked(self) -> Iterator[bytes]:
        with self.path.open("rb") as stream:
            stream.seek(self.start + 8 * self.compressed)
            inflater = zlib.decompressobj()
            while not inflater.eof and (block := stream.read(_BLOCK_BYTES)):
                yield inflater.decompress(block) if self.compressed else block

    @contextmanager
    def _plain_file(self) -> Iterator[tuple[Path, int]]:
        """A file that has the element uncompressed, and where in it."""
        if not self.compressed:
            yield self.path, self.start
            return
        with TemporaryDirectory() as folder:
            with Path(folder, "element").open("wb") as plain:
                plain.writelines(self._unpacked())
            yield Path(plain.name), 0


def _loaded_variables(named: Iterable[tuple[str, Any]]) -> Iterator[tuple[str, Variable]]:
    for name, values in named:
        if not isinstance(values, np.ndarray):  # A sparse matrix
            continue
        if values.dtype.names and values.size == 1:
            fields = values.dtype.names
            yield from _loaded_variables((f"{name}/{f}", values[f].item()) for f in fields)
        else:
            yield name, _loaded_variable(values)


def _loaded_variable(values: NDArray[Any]) -> Variable:
    def whole() -> NDArray[Any]:
        return np.array([cell.item() for cell in values.flat]) if values.dtype == "O" else values

    def slices(axis: int, spans: Iterable[slice]) -> Iterator[NDArray[Any]]:
        return (values[(slice(None),) * axis + (span,)] for span in spans)

    return Variable(values.shape, values.dtype, whole, slices)
