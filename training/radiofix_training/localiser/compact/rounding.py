"""Rounding a kernel to small integers, with as little change as can be to what it computes."""

import numpy as np

from radiofix.arrays import Floats

# Without VNNI, x86 adds products in pairs, in 16 bits that saturate: 2 x 255 x 63 still fits.
LARGEST_WEIGHT = 63
ROWS_AT_ONCE = 512  # The work grows with the square of this, and wideband CSI has 100,000 rows.
DAMPING = 0.01


def round_kernel(kernel: Floats, inputs: Floats) -> tuple[Floats, Floats]:
    """Whole numbers (rows, units), and the worth of 1 in each column, (units,).

    inputs: (samples, rows), typical of what the kernel will multiply.
    """
    step = np.abs(kernel).max(axis=0) / LARGEST_WEIGHT
    blocks = [slice(row, row + ROWS_AT_ONCE) for row in range(0, len(kernel), ROWS_AT_ONCE)]
    return np.concatenate([_round(kernel[rows] / step, inputs[:, rows]) for rows in blocks]), step


def _round(kernel: Floats, inputs: Floats) -> Floats:
    """GPTQ (Frantar et al., 2022): the rows not yet rounded make up for the errors so far."""
    gram = (inputs.T @ inputs).astype(np.float64)
    order = np.argsort(-gram.diagonal(), kind="stable")
    gram = gram[np.ix_(order, order)] + (1 + DAMPING * gram.diagonal().mean()) * np.eye(len(gram))
    spread = np.linalg.cholesky(np.linalg.inv(gram))
    rounded, errors = np.empty_like(kernel), np.empty(kernel.shape)
    for done, row in enumerate(order):
        wanted = kernel[row] - spread[done, :done] @ errors[:done]
        rounded[row] = np.clip(np.rint(wanted), -LARGEST_WEIGHT, LARGEST_WEIGHT)
        errors[done] = (wanted - rounded[row]) / spread[done, done]
    return rounded
