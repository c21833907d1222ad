"""`server` is shared by every test here; `tests.api.servers.serving` starts one of your own."""

import shutil

import pytest

from tests.api.servers import serving
from tests.sites import room_survey


@pytest.fixture(scope="session")
def server(tmp_path_factory, paper_bundle):
    """Serves every bundle in tests/bundles, with `room-paper` as the default."""
    scratch = tmp_path_factory.mktemp("server")
    models = shutil.copytree(paper_bundle.parent, scratch / "models")
    with serving(scratch, "--models", models, "--default-model", "room-paper") as running:
        yield running


@pytest.fixture(scope="session")
def shipped(tmp_path_factory):
    """Serves the shipped models."""
    with serving(tmp_path_factory.mktemp("shipped")) as running:
        yield running


@pytest.fixture(scope="session")
def client(server):
    return server.client


@pytest.fixture(scope="session")
def survey():
    """300 samples of the room, of CSI shape (4, 8, 1)."""
    return room_survey(300, seed=2)
