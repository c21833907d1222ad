"""A small made-up site: a 4 x 8 array on one wall of a room whose other walls reflect."""

import numpy as np

from radiofix.files.survey import Survey

ROOM_M = np.array([20.0, 10.0])
WAVELENGTH_M = 0.125


def room_csi(
    positions_m, rows=4, columns=8, subcarriers=1, station_y_m=4.0, strengths=(1.0, 0.4, 0.3)
):
    """(samples, rows, columns, subcarriers): the direct path and one bounce off each side wall."""
    x, y = positions_m.T
    csi = np.zeros((len(x), rows, columns, subcarriers), np.complex64)
    for image_y, strength in zip([y, -2 - y, 2 * ROOM_M[1] + 2 - y], strengths, strict=True):
        towards = np.stack([x + 5, image_y - station_y_m, np.full_like(x, -6.0)])
        distance = np.linalg.norm(towards, axis=0)
        _, across, up = (towards / distance)[..., None, None, None]
        steering = np.pi * (
            up * np.arange(rows)[:, None, None] + across * np.arange(columns)[:, None]
        )
        cycles = distance[:, None] * (1 / WAVELENGTH_M + np.arange(subcarriers) * 2e6 / 3e8)
        gain = strength * 1e-3 / distance[:, None] * np.exp(-2j * np.pi * cycles)
        csi += gain[:, None, None] * np.exp(1j * steering)
    return csi


def room_survey(samples, seed=0, **array):
    positions_m = np.random.default_rng(seed).random((samples, 2)) * ROOM_M
    return Survey(room_csi(positions_m, **array), positions_m, los=positions_m[:, 0] < 15)
