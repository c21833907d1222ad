"""An array in a file, which need not fit in memory."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Variable:
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    whole: Callable[[], NDArray[Any]]
    slices: Callable[[int, Iterable[slice]], Iterator[NDArray[Any]]]  # As `RawArray.slices`


def join_parts(real: NDArray[Any], imag: NDArray[Any]) -> NDArray[Any]:
    joined = real.astype(np.result_type(real, imag, np.complex64))
    joined.imag = imag
    return joined
