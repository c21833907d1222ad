import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from radiofix_training.channel import impairments


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def csi(rng):
    """Two samples, 60 dB apart."""
    phases = np.exp(2j * np.pi * rng.random((2, 8, 16, 32)))
    return (phases * np.reshape([1, 1e-3], (2, 1, 1, 1))).astype(np.complex64)


def power_db(csi):
    return 10 * np.log10(np.mean(abs(csi) ** 2, axis=(1, 2, 3)))


def test_noise_follows_each_samples_own_power(csi, rng):
    noise = impairments.add_noise(csi, np.array([20, 5]), rng) - csi
    # The mean of 4,096 exponential draws has a deviation of 0.07 dB.
    assert_allclose(power_db(csi) - power_db(noise), [20, 5], atol=0.3)


def test_noise_does_not_wake_a_dead_antenna(csi, rng):
    csi[0, 3], csi[1] = 0, 0
    assert_array_equal(impairments.add_noise(csi, 0, rng) == 0, csi == 0)


def test_gain_is_in_decibels_of_power(csi):
    assert_allclose(power_db(impairments.change_gain(csi, np.array([3, -6]))), [3, -66], atol=1e-4)


def test_the_phase_turn_is_common_to_a_sample_and_differs_between_samples(csi, rng):
    turn = (impairments.turn_phase(csi, rng) / csi).reshape(2, -1)
    assert_allclose(turn - turn[:, :1], 0, atol=1e-5)
    assert_allclose(abs(turn), 1, atol=1e-5)
    assert abs(turn[0, 0] - turn[1, 0]) > 0.01


def test_a_delay_moves_the_impulse_response_later(csi):
    delayed = impairments.delay(csi, 3)
    assert_allclose(np.fft.ifft(delayed), np.roll(np.fft.ifft(csi), 3, axis=-1), atol=1e-5)


def test_the_stated_share_of_whole_antennas_dies(csi, rng):
    dead = impairments.kill_antennas(csi, np.array([0.25, 0]), rng) == 0
    assert_array_equal(dead.any(axis=-1), dead.all(axis=-1))
    assert dead[..., 0].sum(axis=(1, 2)).tolist() == [32, 0]


def test_every_impairment_keeps_the_type_and_leaves_its_input_alone(csi, rng):
    before = csi.copy()
    results = [
        impairments.add_noise(csi, 10, rng),
        impairments.change_gain(csi, 3),
        impairments.turn_phase(csi, rng),
        impairments.delay(csi, 0.5),
        impairments.kill_antennas(csi, 0.5, rng),
    ]
    assert {result.dtype for result in results} == {np.dtype(np.complex64)}
    assert_array_equal(csi, before)
