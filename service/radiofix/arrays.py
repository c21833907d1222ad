"""Names for the kinds of array that radiofix passes around."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Csi: TypeAlias = NDArray[np.complexfloating[Any, Any]]
"""(batch, antennas, subcarriers) or (batch, rows, columns, subcarriers), complex64."""
