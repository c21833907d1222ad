"""Listing the variables of a file, and finding the one that an option names."""

from collections.abc import Mapping
from pathlib import Path

import h5py

from radiofix.errors import SurveyError
from radiofix_training.sources.containers.hdf5 import hdf5_variables
from radiofix_training.sources.containers.matlab_v5 import matlab_variables
from radiofix_training.sources.containers.numpy_files import UNNAMED, npy_variables, npz_variables
from radiofix_training.sources.containers.variable import Variable

SUFFIXES = (".npz", ".npy", ".mat", ".h5", ".hdf5", ".hdf")
_OTHER_WAYS = {
    "csi": ", or with --real and --imag, or --amplitude and --phase",
    "positions": ", or give --positions-file, --at X Y or --no-positions",
}


def list_variables(path: Path) -> dict[str, Variable]:
    """A field of a struct, or a member of a group, is named `outer/inner`."""
    if h5py.is_hdf5(path):
        return hdf5_variables(path)
    readers = {".mat": matlab_variables, ".npy": npy_variables, ".npz": npz_variables}
    if path.suffix.lower() not in readers:
        raise SurveyError(f"{path.name} is not a NumPy, MATLAB or HDF5 file")
    return readers[path.suffix.lower()](path)


def find_variable(
    variables: Mapping[str, Variable], option: str, name: str | None, path: Path
) -> Variable:
    """The variable that an option names, or else the one called as the option is."""
    wanted = name or (UNNAMED if path.suffix.lower() == ".npy" else option)
    spellings = wanted.lower(), wanted.lower().replace(".", "/")  # MATLAB writes `outer.inner`.
    alike = [found for found in variables if found.lower() in spellings]
    if wanted in variables or len(alike) == 1:
        return variables[wanted if wanted in variables else alike[0]]
    listed = [
        f"{key} {found.shape} {'struct' if found.dtype.names else found.dtype.name}"
        for key, found in variables.items()
    ]
    raise SurveyError(
        f"{path.name} has no variable {wanted!r}; it holds {', '.join(listed[:12]) or 'none'}"
        f"{' and more' if listed[12:] else ''}. "
        f"Name it with --{option}{_OTHER_WAYS.get(option, '')}"
    )
