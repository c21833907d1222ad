import numpy as np
import pytest

from radiofix.errors import InputError
from radiofix.localisation.samples import as_batch


def counting(shape):
    return (np.arange(np.prod(shape)) * (1 + 2j)).reshape(shape)


@pytest.mark.parametrize(
    ("csi_shape", "shape", "batch"),
    [
        ((4, 8, 1), (4, 8, 1), 1),
        ((4, 8, 1), (4, 8), 1),
        ((4, 8, 1), (32,), 1),
        ((4, 8, 1), (1, 32), 1),
        ((4, 8, 1), (32, 32), 32),
        ((4, 8, 1), (4, 4, 8), 4),
        ((4, 8, 1), (3, 4, 8, 1), 3),
        ((8, 1), (8, 8), 8),
        ((8, 8), (8, 8), 1),
        ((8, 16), (2, 128), 2),
    ],
)
def test_shapes_that_mean_one_thing_are_read_in_row_major_order(csi_shape, shape, batch):
    expected = counting((batch, *csi_shape)).astype(np.complex64)
    np.testing.assert_array_equal(as_batch(counting(shape), csi_shape), expected, strict=True)


@pytest.mark.parametrize(
    "shape", [(8, 4), (8, 4, 1), (2, 16), (31,), (32, 31), (64,), (3, 8, 4), (2, 2, 4, 8)]
)
def test_other_shapes_are_refused_with_both_shapes(shape):
    with pytest.raises(InputError) as refusal:
        as_batch(counting(shape), (4, 8, 1))
    assert str(shape) in str(refusal.value)
    assert "(4, 8, 1)" in str(refusal.value)


def test_the_order_of_values_in_memory_does_not_matter():
    csi = counting((3, 4, 8))
    for stored in (np.asfortranarray(csi), csi.astype(">c8"), csi.repeat(2, 2)[..., ::2]):
        np.testing.assert_array_equal(as_batch(stored, (4, 8)), csi)


@pytest.mark.parametrize(
    ("csi", "cause"),
    [
        (np.empty((0, 2), complex), "empty"),
        (1j, "shape"),
        ([[1j, 1j], [1j]], "ragged"),
        ([1.0, 2.0], "complex"),
        (["1j", "2j"], "complex"),
        ([1j, np.nan], "finite"),
        ([1j, complex(0, -np.inf)], "finite"),
        ([1j, 1e30], "beyond"),
        ([1j, -1e39], "beyond"),
    ],
)
def test_values_that_are_not_csi_are_refused(csi, cause):
    with pytest.raises(InputError, match=cause):
        as_batch(csi, (2, 1))
