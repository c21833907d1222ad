import json
import math
import subprocess
import sys

import numpy as np
import pytest

from radiofix.errors import InputError
from radiofix.localisation.anchor import GridAnchor, LocalAnchor
from radiofix.localisation.fixes import Reason
from radiofix.localisation.fixes_text import geojson_features
from radiofix.localisation.geo import fix_dicts, georeference
from tests.positioning.fixes import make_fixes

EQUATOR = LocalAnchor(latitude_deg=0, longitude_deg=10)
UTM_33N = GridAnchor(epsg=32633)
NORTHWARD = np.diag([1.0, 4.0])


def estimate(position_m, anchor, covariance_m2=NORTHWARD, confidence=0.95):
    fixes = make_fixes(position_m, covariance_m2, confidence=confidence)
    return fix_dicts(fixes, anchor)[0]["location_estimate"]


def test_a_kilometre_at_the_equator_spans_the_known_angles():
    east, north = georeference(EQUATOR).wgs84_deg(np.array([[1000.0, 0], [0, 1000]]))
    assert east == pytest.approx([10 + 1000 / 111_319.49, 0], abs=1e-8)
    assert north == pytest.approx([10, 1000 / 110_574.28], abs=1e-8)


def test_a_heading_turns_the_position_and_the_ellipse_clockwise():
    facing_east = estimate([0, 1000], LocalAnchor(latitude_deg=0, longitude_deg=10, heading_deg=90))
    assert facing_east["point"] == pytest.approx({"lon": 10.008983, "lat": 0}, abs=1e-6)
    turned = estimate([3, 4], LocalAnchor(latitude_deg=48, longitude_deg=16, heading_deg=30))
    assert turned["shape"] == "POINT_UNCERTAINTY_ELLIPSE"
    assert turned["uncertaintyEllipse"] == pytest.approx(
        {"semiMajor": 4.895, "semiMinor": 2.448, "orientationMajor": 30}, abs=1e-3
    )


def test_an_orientation_that_rounds_to_180_is_0():
    anchor = LocalAnchor(latitude_deg=0, longitude_deg=0, heading_deg=179.7)
    orientation = estimate([0, 0], anchor)["uncertaintyEllipse"]["orientationMajor"]
    assert (orientation, type(orientation)) == (0, int)


@pytest.mark.parametrize(("confidence", "percent"), [(0.95, 95), (0.57, 57), (0.999, 99)])
def test_confidence_is_a_whole_percentage_that_never_claims_more(confidence, percent):
    assert estimate([0, 0], EQUATOR, confidence=confidence)["confidence"] == percent


def test_grid_north_is_turned_to_true_north():
    assert estimate([500_000, 0], UTM_33N)["point"] == pytest.approx({"lon": 15, "lat": 0})
    off_meridian = estimate([690_000, 6_650_000], UTM_33N)
    lon, lat = off_meridian["point"].values()
    convergence_deg = (lon - 15) * math.sin(math.radians(lat))
    assert off_meridian["uncertaintyEllipse"]["orientationMajor"] == round(convergence_deg) == 3


def test_grid_metres_become_ground_metres():
    mercator_at_60_north = estimate([0, 8_399_738], GridAnchor(epsg=3857))
    assert mercator_at_60_north["uncertaintyEllipse"]["semiMajor"] == pytest.approx(2.448, 0.01)


def test_x_is_the_easting_in_metres_whatever_the_grid_lists_first_or_counts_in():
    northing_first = estimate([3_500_000, 5_400_000], GridAnchor(epsg=31467))["point"]
    assert northing_first == pytest.approx({"lon": 9, "lat": 48.74}, abs=0.01)
    in_feet, in_metres = (estimate([300_000, 60_000], GridAnchor(epsg=n)) for n in (2263, 32118))
    assert in_feet["point"] == pytest.approx(in_metres["point"], abs=1e-7)


@pytest.mark.parametrize(("epsg", "cause"), [(4326, "not a map grid"), (1, "not a known")])
def test_a_code_that_is_no_map_grid_is_refused(epsg, cause):
    with pytest.raises(InputError, match=cause):
        georeference(GridAnchor(epsg=epsg))


@pytest.mark.parametrize("anchor", [EQUATOR, UTM_33N])
def test_features_are_strict_json_with_longitude_first_and_no_place_for_silence(anchor):
    fixes = make_fixes([[500, 0], [0, 0]], flags=[Reason.UNLIKE_SURVEY, Reason.NO_SIGNAL])
    heard, silent = json.loads(json.dumps(geojson_features(fixes, anchor, 7), allow_nan=False))
    placed, unplaced = fix_dicts(fixes, anchor)
    assert heard["geometry"]["coordinates"] == [placed["wgs84"]["longitude_deg"], pytest.approx(0)]
    assert (heard["id"], heard["properties"]["reasons"]) == (7, "unlike_survey")
    assert silent["geometry"] is unplaced["wgs84"] is unplaced["location_estimate"] is None


def test_without_an_anchor_pyproj_is_never_imported():
    code = "import sys, radiofix.localisation.geo; sys.exit('pyproj' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
