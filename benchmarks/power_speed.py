"""Time `allocate_power` on one core, beside the few lines of NumPy that give only the powers.

python benchmarks/power_speed.py
"""

import time
from functools import partial

import numpy as np

from radiofix import allocate_power

AMPLITUDES = np.array([0.5, 0.9, 1.2, 0.7, 1.5])
BUDGET_W = 40.0
SAMPLES = 50_000


def plain_water_fill(power_gains):
    floors_w = 1 / power_gains
    counts = np.arange(1, floors_w.shape[-1] + 1)
    level_w = ((BUDGET_W + np.sort(floors_w).cumsum(axis=-1)) / counts).min(axis=-1, keepdims=True)
    return np.maximum(level_w - floors_w, 0)


def plain_draws():
    amplitudes = np.tile(AMPLITUDES, (SAMPLES, 1))
    amplitudes[:, 0] += 0.15 * np.random.default_rng(0).standard_normal(SAMPLES)
    return plain_water_fill(amplitudes**2)


def median_ms(call, seconds=0.5):
    """In CPU time, after a first call that loads the net."""
    call()
    times, end = [], time.process_time() + seconds
    while (start := time.process_time()) < end:
        call()
        times.append(time.process_time() - start)
    return 1e3 * np.median(times)


def cases():
    allocate = partial(allocate_power, noise_w=1.0, budget_w=BUDGET_W)
    for label, shape, options in (
        ("5 channels, auto", 5, {}),
        ("5 channels, water_filling", 5, {"method": "water_filling"}),
        ("3,300 channels, auto", 3300, {}),
        ("3,300 channels under a mask", 3300, {"max_power_w": 0.05}),
        ("1,024 x 64 channels, auto", (1024, 64), {}),
        ("1,024 x 64 channels, water_filling", (1024, 64), {"method": "water_filling"}),
    ):
        gains = np.random.default_rng(0).exponential(size=shape)
        yield (
            label,
            partial(allocate, power_gains=gains, **options),
            partial(plain_water_fill, gains),
        )
    wide = np.random.default_rng(0).exponential(size=3300)
    yield (
        "3,300 channels, auto, reading the rate too",
        lambda: allocate(power_gains=wide).rate_bit_per_s_hz,
        partial(plain_water_fill, wide),
    )
    uncertainty = {"amplitude_std": [0.15, 0, 0, 0, 0], "samples": SAMPLES}
    draws = partial(allocate, amplitudes=AMPLITUDES, uncertainty=uncertainty)
    yield "50,000 draws on 5 channels, with the net", draws, plain_draws
    yield "50,000 draws on 5 channels, no net", partial(draws, net=None), plain_draws


def main():
    print("| Case | radiofix (ms) | Plain NumPy (ms) | Ratio |\n|---|---|---|---|")
    for label, ours, plain in cases():
        ours_ms, plain_ms = median_ms(ours), median_ms(plain)
        print(f"| {label} | {ours_ms:.3g} | {plain_ms:.3g} | {ours_ms / plain_ms:.1f} |")


if __name__ == "__main__":
    main()
