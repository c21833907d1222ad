"""CSI as callers give it, checked and brought to a model's shape."""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from radiofix.arrays import Csi
from radiofix.errors import InputError

LARGEST_VALUE = 1e15  # Its square, summed over any array, is still finite in float32.


def as_batch(csi: ArrayLike, csi_shape: tuple[int, ...]) -> Csi:
    """One sample or a batch of them, as contiguous complex64 of shape (batch, *csi_shape)."""
    try:
        values = np.asarray(csi)
    except ValueError as error:
        raise InputError("csi is ragged: its lists differ in length") from error
    if values.dtype.kind != "c":
        raise InputError(f"csi must be complex, not {values.dtype}; pass real + 1j * imag")
    batch = batch_size(values.shape, csi_shape)
    parts = np.ascontiguousarray(values).view(values.real.dtype)
    if not -LARGEST_VALUE <= parts.min() <= parts.max() <= LARGEST_VALUE:
        raise InputError(f"csi must be finite, with no part beyond ±{LARGEST_VALUE:g}")
    return np.ascontiguousarray(values, np.complex64).reshape(batch, *csi_shape)


@lru_cache(maxsize=256)
def batch_size(shape: tuple[int, ...], csi_shape: tuple[int, ...]) -> int:
    """How many samples an array of this shape holds. Refuses every other shape, transposes too."""
    if 0 in shape:
        raise InputError(f"csi is empty; send at least one sample of shape {csi_shape}")
    if _is_sample(shape, csi_shape):
        return 1
    if shape and _is_sample(shape[1:], csi_shape):
        return shape[0]
    raise InputError(
        f"csi has shape {shape} but the model takes samples of shape {csi_shape}; send that, or "
        f"{math.prod(csi_shape)} values in row-major order, with one more leading axis for a batch"
    )


def _is_sample(shape: tuple[int, ...], csi_shape: tuple[int, ...]) -> bool:
    if shape == (math.prod(csi_shape),):
        return True
    remaining = iter(csi_shape)
    in_order = all(length in remaining for length in shape)
    return bool(shape) and in_order and math.prod(shape) == math.prod(csi_shape)
