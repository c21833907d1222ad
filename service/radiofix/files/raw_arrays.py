"""Arrays that lie in a file as plain bytes, read a slice at a time along any axis."""

import math
import shutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from tempfile import TemporaryFile
from typing import IO, Any, NamedTuple, Self
from zipfile import ZipExtFile

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray


class RawArray(NamedTuple):
    shape: tuple[int, ...]
    column_major: bool
    dtype: np.dtype[Any]

    @classmethod
    def from_npy(cls, stream: IO[bytes]) -> Self:
        """Read an .npy header, which leaves the stream at the array's first byte."""
        major, _ = npy.read_magic(stream)
        read_header = npy.read_array_header_1_0 if major == 1 else npy.read_array_header_2_0
        return cls(*read_header(stream))

    def slices(
        self, stream: IO[bytes], axis: int, spans: Iterable[slice]
    ) -> Iterator[NDArray[Any]]:
        """The array cut along an axis, into spans that follow one another from 0."""
        shape = self.shape[::-1] if self.column_major else self.shape
        axis = len(shape) - 1 - axis if self.column_major else axis
        stripes = math.prod(shape[:axis])
        step_bytes = math.prod(shape[axis + 1 :]) * self.dtype.itemsize
        with ExitStack() as stack:
            if stripes > 1 and isinstance(stream, ZipExtFile):  # Which seeks back by starting over
                packed, stream = stream, stack.enter_context(TemporaryFile())
                shutil.copyfileobj(packed, stream)
                stream.seek(0)
            origin = stream.tell()
            for span in spans:
                count = span.stop - span.start
                data = bytearray()
                for stripe in range(stripes):
                    if stripes > 1:
                        stream.seek(origin + (stripe * shape[axis] + span.start) * step_bytes)
                    data += stream.read(count * step_bytes)
                if len(data) < stripes * count * step_bytes:
                    raise EOFError(f"it ends too early for an array of shape {self.shape}")
                values = np.frombuffer(data, self.dtype)
                values = values.reshape(*shape[:axis], count, *shape[axis + 1 :])
                yield values.T if self.column_major else values
