import shutil

import pytest
from typer.testing import CliRunner

from radiofix.cli.anchor import app
from tests.api.servers import serving
from tests.positioning.names import KEY, MARKUP


@pytest.fixture(scope="session")
def keyed_server(tmp_path_factory, paper_bundle):
    """Serves tests/bundles, and room-paper again under two anchors and under a hostile name."""
    scratch = tmp_path_factory.mktemp("positioning")
    models = shutil.copytree(paper_bundle.parent, scratch / "models")
    shutil.copytree(paper_bundle, models / MARKUP)
    for name, latitude in [("vienna", "48.2"), ("naples", "40.8")]:
        options = ["--latitude", latitude, "--longitude", "15", "--out", str(models / name)]
        CliRunner().invoke(app, [str(paper_bundle), *options], catch_exceptions=False)
    with serving(scratch, "--models", models, "--default-model", "room-paper", key=KEY) as server:
        yield server
