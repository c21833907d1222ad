import json
import shutil

import numpy as np
import pytest
from typer.testing import CliRunner

from radiofix import Localiser
from radiofix.cli.inspect import app
from radiofix.errors import BundleError
from tests.sources.formats import random_csi


def inspect(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).output


@pytest.fixture
def survey(tmp_path, monkeypatch):
    """A half-metre grid of 20 x 10 m without its north-east quarter, and ten silent samples."""
    monkeypatch.setattr("radiofix.files.survey.CHUNK_BYTES", 10_000)
    grid_m = np.mgrid[0:20.1:0.5, 0:10.1:0.5].reshape(2, -1).T
    grid_m = grid_m[(grid_m[:, 0] < 10) | (grid_m[:, 1] < 4)]
    positions_m = np.concatenate([grid_m, np.full((10, 2), 999)]) + np.array([690_000, 5_300_000])
    csi = random_csi(len(positions_m), 2, 3, 4)
    csi[-10:] = csi[:, 1, 1] = csi[:5, 0, 2] = csi[..., 3] = 0
    csi[:, 0, 1] *= 0.01
    first = np.arange(len(csi)) < 147
    run = np.where(first, "[bold]mon\x1b[2J", "tue")
    np.savez(tmp_path / "survey.npz", csi=csi, positions=positions_m, run=run, los=first)
    return tmp_path / "survey.npz"


def test_a_surveys_faults_and_ground_are_found(survey):
    facts = json.loads(inspect(survey, "--json"))
    assert (facts["samples"], facts["all_zero_samples"], facts["csi_shape"]) == (598, 10, [2, 3, 4])
    assert [facts[f"{kind}_antennas"] for kind in ("dead", "patchy", "weak")] == [[4], [2], [1]]
    assert facts["dead_subcarriers"] == [3]
    assert (list(facts["runs"].values()), facts["los_share"]) == ([147, 441], 0.25)
    ground = facts["ground"]
    assert (ground["low_m"], ground["high_m"]) == ([690_000, 5_300_000], [690_020, 5_300_010])
    assert (ground["positions"], ground["spacing_m"]) == (588, 0.5)
    assert ground["density_per_m2"] == pytest.approx(4, rel=0.1)


def test_the_text_has_a_map_with_north_up_and_no_control_codes(survey):
    text = inspect(survey)
    assert "10 all-zero samples" in text
    assert r'"[bold]mon\u001b[2J" (147), tue (441)' in text
    north, *_, south = text.split("north is up")[1].splitlines()[1:]
    assert (north.count("·"), north[-1], south.count("·")) == (10, "·", 0)


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ({"csi": random_csi(3, 4)}, "positions none"),
        ({"csi": np.zeros((3, 4), complex), "positions": np.ones((3, 2))}, "3 all-zero"),
        ({"csi": random_csi(3, 4), "positions": np.ones((3, 2))}, "1 distinct"),
        ({"csi": random_csi(3, 4), "positions": [[0, 1], [2, 1], [4, 1]]}, "typically 2 m apart"),
        ({"csi": random_csi(3, 4), "positions": 48 + 1e-4 * np.eye(3)}, "looks like degrees"),
        ({"csi": random_csi(3, 4) * 1e-30, "positions": np.eye(3)}, "dropped 0 all-zero"),
    ],
)
def test_odd_surveys_are_described_too(tmp_path, variables, expected):
    np.savez(tmp_path / "odd.npz", **variables)
    assert expected in " ".join(inspect(tmp_path / "odd.npz").split())
    assert "NaN" not in inspect(tmp_path / "odd.npz", "--json")


def test_a_bundle_shows_how_it_was_made(paper_bundle):
    facts = json.loads(inspect(paper_bundle, "--json"))
    assert facts["version"] == Localiser.load(paper_bundle).version
    assert (facts["recipe"], facts["members"], facts["csi_shape"]) == ("paper", 2, [4, 8, 1])
    assert facts["surveyed_area"]["high_m"] == pytest.approx([20, 10], abs=1)
    assert "recipe paper" in " ".join(inspect(paper_bundle).split())


def test_a_damaged_bundle_is_reported(paper_bundle, tmp_path):
    copy = shutil.copytree(paper_bundle, tmp_path / "room")
    (copy / "member-00.onnx").write_bytes(b"")
    with pytest.raises(BundleError, match=r"member-00\.onnx"):
        inspect(copy)
