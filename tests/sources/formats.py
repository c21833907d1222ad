"""Writers for the layouts that no library here writes."""

import h5py
import numpy as np

MATLAB_CLASSES = {"f": "double", "c": "double", "b": "logical", "U": "char", "i": "int64"}


def random_csi(*shape, seed=0):
    parts = np.random.default_rng(seed).standard_normal((*shape, 2), np.float32)
    return parts.view(np.complex64)[..., 0]


def save_v73(path, variables, compression="gzip"):
    """As MATLAB's `save -v7.3`: HDF5 behind a header, axes reversed, complex as two fields."""
    with h5py.File(path, "w", userblock_size=512) as file:
        for name, values in variables.items():
            stored = np.atleast_2d(values)
            if values.dtype.kind == "c":
                pair = [("real", values.real.dtype), ("imag", values.real.dtype)]
                stored = np.ascontiguousarray(stored).view(pair)
            elif values.dtype.kind == "U":
                width = max(map(len, values))
                stored = np.array([list(map(ord, s.ljust(width))) for s in values], np.uint16)
            elif values.dtype.kind == "b":
                stored = stored.astype(np.uint8)
            dataset = file.create_dataset(name, data=stored.T, compression=compression)
            dataset.attrs["MATLAB_class"] = np.bytes_(MATLAB_CLASSES[values.dtype.kind])
    with open(path, "r+b") as stream:  # noqa: PTH123
        stream.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")
