"""The pages about the service: their examples run, and their lists are whole."""

import json
import re
import subprocess
from pathlib import Path

from typer.main import get_command

from radiofix.api.routes.localise import LocaliseResponse
from radiofix.cli import serve
from radiofix.settings import Settings

ROOT = Path(__file__).parents[2]


def example(page, language, server):
    text = (ROOT / "docs" / page).read_text().replace("localhost:8000", f"127.0.0.1:{server.port}")
    return re.search(f"```{language}\n(.*?)```", text, re.DOTALL)[1]


def test_the_curl_example_gets_a_fix_like_the_one_shown(shipped):
    command = example("api.md", "sh", shipped)
    (fix,) = json.loads(subprocess.check_output(command, shell=True, cwd=ROOT))["fixes"]
    shown = json.loads(example("api.md", "json", shipped))
    LocaliseResponse(**shown)
    assert (fix["status"], fix.keys()) == ("ok", shown["fixes"][0].keys())


def test_the_tritonclient_example_runs(shipped):
    names = {}
    exec(example("protocol.md", "python", shipped), names)
    assert (names["position_m"].shape, names["trusted"].shape) == ((100, 2), (100,))


def test_every_setting_is_an_option_and_every_option_metric_and_alert_is_listed(client):
    options = {option.name for option in get_command(serve.app).params}
    assert Settings.model_fields.keys() - options == {"api_key"}
    flags = [f"--{name.replace('_', '-')}" for name in options & Settings.model_fields.keys()]
    metrics = re.findall(r"# TYPE radiofix_(\w+)", client.get("/metrics").text)
    alerts = re.findall(r"alert: (\w+)", (ROOT / "deploy/prometheus/alerts.yml").read_text())
    page = (ROOT / "docs/operations.md").read_text()
    assert [name for name in (*flags, *metrics, *alerts) if f"`{name}`" not in page] == []
