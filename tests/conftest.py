"""Shared fixtures. Treat the paths as read-only: copy a bundle before changing it."""

import os
from pathlib import Path

import pytest

from radiofix.files.survey import write_survey
from tests.sites import room_survey

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

BUNDLES = Path(__file__).parent / "bundles"


@pytest.fixture
def clone(tmp_path, monkeypatch):
    """Work in a scratch folder where the docs' paths to the shipped models hold."""
    (tmp_path / "models").symlink_to(Path(__file__).parents[1] / "models")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture(scope="session")
def paper_bundle():
    """Two `paper` members, trained on `room_survey(3000)` and stored in format 1."""
    return BUNDLES / "room-paper"


@pytest.fixture(scope="session")
def robust_bundle():
    """The default recipe, trained on `room_survey(3000)` and stored in format 1."""
    return BUNDLES / "room"


@pytest.fixture(scope="session")
def room_test_file(tmp_path_factory):
    """600 samples of the room at positions that neither bundle was trained on."""
    path = tmp_path_factory.mktemp("surveys") / "room-test.npz"
    write_survey([room_survey(600, seed=1)], path)
    return path
