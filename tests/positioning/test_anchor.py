import shutil

import pytest
from typer.testing import CliRunner

from radiofix import Localiser
from radiofix.cli.anchor import app
from radiofix.errors import InputError
from radiofix.localisation.anchor import LocalAnchor


@pytest.fixture
def bundle(paper_bundle, tmp_path):
    return shutil.copytree(paper_bundle, tmp_path / "room")


def anchor(bundle, options):
    return CliRunner().invoke(app, [str(bundle), *options.split()], catch_exceptions=False).output


def test_an_anchor_is_stored_and_removing_it_restores_the_version(bundle):
    version = Localiser.load(bundle).version
    assert "latitude 48.2" in anchor(bundle, "--latitude 48.2 --longitude -16.4 --heading -12")
    anchored = Localiser.load(bundle)
    assert anchored.card.anchor == LocalAnchor(
        latitude_deg=48.2, longitude_deg=-16.4, heading_deg=-12
    )
    assert anchored.version != version
    anchor(bundle, "--remove")
    assert Localiser.load(bundle).version == version


def test_out_leaves_the_original_alone(bundle, tmp_path):
    anchor(bundle, f"--latitude 0 --longitude 0 --out {tmp_path / 'copy'}")
    assert Localiser.load(bundle).card.anchor is None
    assert Localiser.load(tmp_path / "copy").card.anchor is not None


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("", "give one of"),
        ("--epsg 32633 --heading 5", "give one of"),
        ("--latitude 5", "needs both"),
        ("--latitude 95 --longitude 0", "--latitude: .* 90"),
        ("--latitude 5 --longitude 0 --heading nan", "--heading: .*finite"),
        ("--epsg 32633", "anchor local coordinates by their origin"),
    ],
)
def test_a_bad_anchor_is_refused_and_changes_nothing(bundle, options, cause):
    with pytest.raises(InputError, match=cause):
        anchor(bundle, options)
    assert Localiser.load(bundle).card.anchor is None
