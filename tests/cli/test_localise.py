import csv
import json
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from typer.testing import CliRunner

from radiofix import Localiser
from radiofix.cli.localise import app
from radiofix.errors import InputError, SurveyError
from radiofix.files.bundle import read_bundle, write_bundle
from tests.sites import room_survey

CSI = room_survey(50, seed=2).csi
CSI[30] = 0


@pytest.fixture
def localise(paper_bundle, tmp_path, monkeypatch):
    monkeypatch.setattr("radiofix.files.survey.CHUNK_BYTES", 5000)

    def run(*options, csi=CSI, bundle=paper_bundle, out="fixes.csv"):
        np.savez(tmp_path / "capture.npz", csi=csi)
        arguments = [bundle, tmp_path / "capture.npz", "--out", tmp_path / out, *options]
        CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        text = (tmp_path / out).read_text()
        return list(csv.DictReader(text.splitlines())) if out.endswith(".csv") else json.loads(text)

    return run


def numbers(rows, *names):
    return np.array([[float(row[name] or "nan") for name in names] for row in rows])


def test_each_sample_gets_the_fix_that_python_gives(localise, paper_bundle):
    localiser = Localiser.load(paper_bundle)
    limit_m = np.nanmean(localiser.locate(CSI, 0.9).region.semi_major_m)
    fixes = localiser.locate(CSI, 0.9, limit_m)
    rows = localise("--confidence", 0.9, "--max-error-m", limit_m)
    assert [int(row["sample"]) for row in rows] == list(range(50))
    assert [row["status"] for row in rows] == fixes.status
    assert set(fixes.status) == {"ok", "unreliable", "no_signal"}
    assert [row["reasons"].split() for row in rows] == fixes.reasons
    assert_allclose(numbers(rows, "x_m", "y_m"), fixes.position_m, atol=1e-4)
    for kind in ("data", "model", "total"):
        written_m2 = numbers(rows, f"{kind}_variance_x_m2", f"{kind}_variance_y_m2")
        assert_allclose(written_m2, getattr(fixes, f"{kind}_variance_m2"), atol=1e-4)
    ellipses = numbers(rows, "semi_major_m", "semi_minor_m", "orientation_deg")
    assert_allclose(ellipses, np.transpose(fixes.region[1:]), atol=1e-3)
    assert set(rows[30].values()) == {"30", "no_signal", ""}


def test_samples_may_be_flattened_or_lack_the_last_axis(localise):
    assert localise(csi=CSI.reshape(50, 32)) == localise(csi=CSI[..., 0]) == localise()


@pytest.mark.parametrize("csi", [CSI.swapaxes(1, 2), CSI[0]], ids=["transposed", "one sample"])
def test_samples_of_another_shape_are_refused_with_both_shapes(localise, csi):
    with pytest.raises(SurveyError, match=r"have shape \(8, .* takes \(4, 8, 1\)"):
        localise(csi=csi)


def test_a_bad_sample_late_in_the_file_leaves_the_old_fixes(localise, tmp_path):
    (tmp_path / "fixes.csv").write_text("earlier fixes")
    with pytest.raises(SurveyError, match="sample 50"):
        localise(csi=np.concatenate([CSI, CSI[:1] * np.nan]))
    assert (tmp_path / "fixes.csv").read_text() == "earlier fixes"


def test_an_anchored_bundle_gives_geojson_and_latitudes(localise, paper_bundle, tmp_path):
    stored = read_bundle(paper_bundle)
    anchor = {"latitude_deg": 0, "longitude_deg": 16}
    write_bundle(replace(stored, card={**stored.card, "anchor": anchor}), tmp_path / "anchored")
    rows = localise(bundle=tmp_path / "anchored")
    place_deg = numbers(rows, "longitude_deg", "latitude_deg")
    metres_per_degree = [111_319.5, 110_574.3]
    assert_allclose((place_deg - [16, 0]) * metres_per_degree, numbers(rows, "x_m", "y_m"), 1e-5)
    features = localise(bundle=tmp_path / "anchored", out="fixes.geojson")["features"]
    assert [feature["id"] for feature in features] == list(range(50))
    assert features[30]["geometry"] is None
    assert features[49]["geometry"]["coordinates"] == place_deg[49].tolist()


@pytest.mark.parametrize(
    ("out", "options", "message"),
    [
        ("fixes.geojson", [], "radiofix anchor"),
        ("capture.npz", [], "also an input"),
        ("fixes.xlsx", [], r"end in \.csv or \.geojson"),
        ("fixes.csv", ["--confidence", 95], "confidence"),
    ],
)
def test_bad_options_are_refused(localise, out, options, message):
    with pytest.raises(InputError, match=message):
        localise(*options, out=out)
