"""The nearest-neighbour baseline: the position of the most similar surveyed sample."""

from collections.abc import Iterable

import numpy as np

from radiofix.arrays import Csi, Floats
from radiofix.files.survey import Survey, has_signal, row_chunks


def nearest_positions_m(
    queries: Survey, reference: Iterable[Survey], leave_position_out: bool
) -> Floats:
    """(queries, 2): by normalised |hᴴh'|², holding one piece of the reference at a time.

    leave_position_out: pass over reference samples at a query's own position.
    A query that has no candidate gets NaN.
    """
    conjugates = _unit_rows(queries.csi).conj()
    best = np.full(len(queries), -1.0, np.float32)
    nearest_m = np.full((len(queries), 2), np.nan)
    for piece in reference:
        heard = piece[has_signal(piece.csi)]
        if not len(heard):
            continue
        candidates = _unit_rows(heard.csi)
        for rows in row_chunks(len(queries), len(heard) * candidates.itemsize):
            likeness = np.abs(conjugates[rows] @ candidates.T)  # Squaring keeps the order.
            if leave_position_out:
                x_m, y_m = queries.positions_m[rows].T[..., None]
                likeness[(x_m == heard.positions_m[:, 0]) & (y_m == heard.positions_m[:, 1])] = -1
            highest = likeness.max(axis=1)
            better = highest > best[rows]
            best[rows][better] = highest[better]
            nearest_m[rows][better] = heard.positions_m[likeness.argmax(axis=1)[better]]
    return nearest_m


def _unit_rows(csi: Csi) -> Csi:
    flat = csi.reshape(len(csi), -1).astype(np.complex128)  # Squares of 1e-30 vanish in float32.
    unit: Csi = (flat / np.linalg.norm(flat, axis=1, keepdims=True)).astype(np.complex64)
    return unit
