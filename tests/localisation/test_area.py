import numpy as np
import pytest

from radiofix.localisation.area import SurveyedArea


@pytest.mark.parametrize("origin_m", [(0.0, 0.0), (480_000.0, 5_300_000.0)])
def test_the_area_reaches_between_one_and_two_cells_from_the_survey(origin_m):
    rng, origin_m = np.random.default_rng(0), np.array(origin_m)
    surveyed_m, asked_m = (origin_m + rng.uniform(-10, 10, (n, 2)) for n in (30, 5000))
    gap_m = np.abs(asked_m[:, None] - surveyed_m).max(axis=2).min(axis=1)
    inside = SurveyedArea.around(surveyed_m, origin_m, cell_m=0.5).holds(asked_m)
    assert inside[gap_m < 0.5].all()
    assert not inside[gap_m > 1.0].any()


def test_one_position_makes_three_by_three_cells():
    area = SurveyedArea.around(np.array([[-3.9, 8.2]]), np.array([0.0, 2.0]), cell_m=2.0)
    assert area.centres_m.tolist() == [[x, y] for x in (-6, -4, -2) for y in (6, 8, 10)]


def test_positions_beyond_the_grid_are_outside():
    area = SurveyedArea.around(np.zeros((1, 2)), np.zeros(2), cell_m=1.0)
    assert not area.holds(np.array([[1e30, 0], [0, -1e30], [-1, 2.0**31], [np.inf, 0]])).any()
