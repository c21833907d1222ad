"""The pages about the service: their examples run, and their lists are whole."""

import json
import re
import subprocess
from http import HTTPStatus

import pytest
from typer.main import get_command

from radiofix.api.routes.localise import LocaliseResponse
from radiofix.cli import serve
from radiofix.settings import Settings
from tests.pages import ROOT, blocks, commands, text


def aimed_at(server, example):
    return example.replace("localhost:8000", f"127.0.0.1:{server.port}")


def curl(server, words):
    arguments = ["--fail", "--noproxy", "*", *(aimed_at(server, word) for word in words)]
    return json.loads(subprocess.check_output(["curl", *arguments], cwd=ROOT))


def run_client(server, page):
    names = {}
    exec(aimed_at(server, blocks(page, "python")[0]), names)
    return names


def test_the_curl_example_gets_a_fix_like_the_one_shown(shipped):
    (fix,) = curl(shipped, commands("docs/api.md", "curl")[0])["fixes"]
    shown = json.loads(blocks("docs/api.md", "json")[0])
    LocaliseResponse(**shown)
    assert (fix["status"], fix.keys()) == ("ok", shown["fixes"][0].keys())


@pytest.mark.parametrize("page", ["README.md", "docs/power.md"])
def test_the_other_curl_examples_are_answered(page, shipped):
    replies = [curl(shipped, words) for words in commands(page, "curl")]
    answers = [answer for reply in replies for answer in reply.get("fixes") or reply["allocations"]]
    assert {answer["status"] for answer in answers} == {"ok"}


def test_the_error_shown_is_the_one_sent(shipped):
    body = json.loads(text("models/radiofix_models/examples/outdoor.json")) | {"confidance": 0.9}
    shown = json.loads(blocks("docs/api.md", "json")[1])
    shown["title"] = HTTPStatus(422).phrase  # Python 3.13 renamed it.
    assert shipped.client.post("/localise", json=body).json() == shown


def test_the_python_example_gets_a_batch_of_fixes(shipped, clone, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    fixes = run_client(shipped, "docs/api.md")["fixes"]
    assert [fix["region"]["confidence"] for fix in fixes] == [0.9] * 10


def test_the_tritonclient_example_runs(shipped):
    names = run_client(shipped, "docs/protocol.md")
    assert (names["position_m"].shape, names["trusted"].shape) == ((100, 2), (100,))


def test_every_setting_is_an_option_and_every_option_metric_and_alert_is_listed(client):
    options = {option.name for option in get_command(serve.app).params}
    assert Settings.model_fields.keys() - options == {"api_key"}
    flags = [f"--{name.replace('_', '-')}" for name in options & Settings.model_fields.keys()]
    metrics = re.findall(r"# TYPE radiofix_(\w+)", client.get("/metrics").text)
    alerts = re.findall(r"alert: (\w+)", text("deploy/prometheus/alerts.yml"))
    page = text("docs/operations.md")
    assert [name for name in (*flags, *metrics, *alerts) if f"`{name}`" not in page] == []
