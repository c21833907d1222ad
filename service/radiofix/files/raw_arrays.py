"""Arrays that lie in a file as plain bytes, read a slice at a time along any axis."""

import io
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

_MAPPED_BYTES = 4 << 20  # Mapped pages count as resident, so a file is mapped a part at a time.
_CUT_SHORT = "it ends too early for its array's shape"

_Pieces = Iterator[tuple[int, memoryview]]
"""For each span, its length and its bytes."""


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
        pieces = (
            _gathered(stream, (stripes, shape[axis], step_bytes), spans)
            if stripes > 1
            else _in_turn(stream, step_bytes, spans)
        )
        for count, data in pieces:
            values = np.frombuffer(data, self.dtype)
            values = values.reshape(*shape[:axis], count, *shape[axis + 1 :])
            yield values.T if self.column_major else values


def _in_turn(stream: IO[bytes], step_bytes: int, spans: Iterable[slice]) -> _Pieces:
    for span in spans:
        count = span.stop - span.start
        data = bytearray(stream.read(count * step_bytes))
        if len(data) < count * step_bytes:
            raise EOFError(_CUT_SHORT)
        yield count, memoryview(data)


def _gathered(stream: IO[bytes], layout: tuple[int, int, int], spans: Iterable[slice]) -> _Pieces:
    """Each span of every stripe. layout: the stripes, the steps in each, and a step's bytes."""
    stripes, steps, step_bytes = layout
    stripe_bytes = steps * step_bytes
    with ExitStack() as stack:
        if isinstance(stream, ZipExtFile):  # Which cannot be mapped
            packed, stream = stream, stack.enter_context(TemporaryFile())
            shutil.copyfileobj(packed, stream)
            stream.seek(0)
        origin = stream.tell()
        if stream.seek(0, io.SEEK_END) < origin + stripes * stripe_bytes:
            raise EOFError(_CUT_SHORT)
        at_once = max(1, _MAPPED_BYTES // stripe_bytes)
        for span in spans:
            data = np.empty((stripes, span.stop - span.start, step_bytes), np.uint8)
            for first in range(0, stripes, at_once):
                some, offset = data[first : first + at_once], origin + first * stripe_bytes
                mapped = np.memmap(stream, np.uint8, "r", offset, (len(some), steps, step_bytes))
                some[:] = mapped[:, span]
            yield span.stop - span.start, data.data
