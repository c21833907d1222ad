import numpy as np
import pytest

from radiofix.localisation.region import Region, gaussian_radius
from tests.localisation.claims import margin


def region_of(covariance_m2, confidence=0.95):
    covariance_m2 = np.array(covariance_m2, float).reshape(-1, 2, 2)
    return Region.of(covariance_m2, gaussian_radius(confidence), confidence)


@pytest.mark.parametrize(
    ("covariance_m2", "major_m", "minor_m", "orientation_deg"),
    [
        ([[4, 0], [0, 1]], 4.895, 2.448, 90),
        ([[1, 0], [0, 4]], 4.895, 2.448, 0),
        ([[2, 1], [1, 2]], 4.240, 2.448, 45),
        ([[2, -1], [-1, 2]], 4.240, 2.448, 135),
        ([[1, -1e-20], [-1e-20, 4]], 4.895, 2.448, 0),
    ],
)
def test_hand_worked_ellipses(covariance_m2, major_m, minor_m, orientation_deg):
    found = np.concatenate(region_of(covariance_m2)[1:])
    assert found == pytest.approx([major_m, minor_m, orientation_deg], abs=1e-3)


@pytest.mark.parametrize("confidence", [0.5, 0.95, 0.99])
def test_the_ellipse_holds_its_share_of_a_gaussian(confidence):
    covariance_m2, draws = [[5, -2], [-2, 1]], 50_000
    offsets_m = np.random.default_rng(0).multivariate_normal([0, 0], covariance_m2, draws)
    inside = region_of(covariance_m2, confidence).holds(offsets_m)
    assert inside.mean() == pytest.approx(confidence, abs=margin(confidence, draws))


def test_the_ellipse_gives_back_its_covariance_and_has_its_area():
    roots = np.random.default_rng(0).normal(size=(200, 2, 2))
    covariance_m2 = roots @ roots.transpose(0, 2, 1)
    region = region_of(covariance_m2)
    np.testing.assert_allclose(region.covariance_m2, covariance_m2, atol=1e-9)
    area_m2 = np.pi * 5.99146 * np.sqrt(np.linalg.det(covariance_m2))
    np.testing.assert_allclose(region.area_m2, area_m2, rtol=1e-5)


def test_an_ellipse_with_no_width_still_holds_its_own_axis():
    region = region_of([[1, 1], [1, 1]])
    assert region.holds(np.array([[1, 1], [1, 1.01]])).tolist() == [True, False]
