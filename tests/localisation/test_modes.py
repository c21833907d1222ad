import numpy as np
import pytest

from radiofix.localisation.modes import modes_compete, modes_of


def components(*rows):
    """From a weight, an x and a variance each."""
    return np.array([[weight, x_m, 0, m2, m2, 0] for weight, x_m, m2 in rows], float)


def test_overlapping_components_make_one_mode_and_the_heaviest_mode_comes_first():
    mixture = components((0.4, 50, 1), (0.3, -1, 1), (0.3, 1, 1), (0.001, 200, 1))
    ((near, far),) = modes_of(mixture[None], origin_m=np.array([100.0, 7.0]))
    assert np.hstack(near) == pytest.approx([0.6, 100, 7, 2, 1], abs=1e-3)
    assert np.hstack(far) == pytest.approx([0.4, 150, 7, 1, 1], abs=1e-3)


def test_a_sample_has_the_same_modes_in_a_batch_as_alone():
    one = components((0.5, 0, 1), (0.3, 1, 1), (0.2, -1, 1))
    three = components((0.2, 0, 1), (0.3, 40, 1), (0.5, 80, 1))
    batch, origin_m = np.array([one, three, one]), np.zeros(2)
    modes = modes_of(batch, origin_m)
    assert [len(listed) for listed in modes] == [1, 3, 1]
    assert modes == [modes_of(sample[None], origin_m)[0] for sample in batch]


@pytest.mark.parametrize(
    ("rows", "compete"),
    [
        pytest.param([(0.6, 0, 1), (0.4, 50, 1)], True, id="a rival"),
        pytest.param([(0.6, 0, 1), (0.2, 50, 1), (0.2, -50, 1)], True, id="two lesser rivals"),
        pytest.param([(0.95, 0, 1), (0.05, 50, 1)], False, id="too light"),
        pytest.param([(0.6, 0, 0.01), (0.4, 2, 0.01)], False, id="too near"),
        pytest.param([(0.6, 0, 900), (0.4, 50, 900)], False, id="one broad place"),
    ],
)
def test_only_a_heavy_distant_and_separate_mode_competes(rows, compete):
    assert modes_compete(components(*rows)[None], far_m=5.0).tolist() == [compete]
