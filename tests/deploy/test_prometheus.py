"""The shipped configuration, alerts and dashboard, against Prometheus itself."""

import json
import math
import re
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import pytest
import yaml

from tests.api.servers import csi_json, free_port, serving, wait_for
from tests.sites import room_survey

pytestmark = pytest.mark.system

DEPLOY = Path(__file__).parents[2] / "deploy"
ALERTS = DEPLOY / "prometheus/alerts.yml"
KEY = "open-sesame"


@contextmanager
def scraping(server, scratch):
    """Prometheus on the shipped configuration, but for its address, key file and interval."""
    config = yaml.safe_load((DEPLOY / "prometheus/prometheus.yml").read_text())
    (job,) = config["scrape_configs"]
    (scratch / "key").write_text(KEY)
    job["authorization"]["credentials_file"] = str(scratch / "key")
    job["static_configs"] = [{"targets": [f"127.0.0.1:{server.port}"]}]
    config["global"]["scrape_interval"] = "1s"
    config["rule_files"] = [str(ALERTS.with_name(name)) for name in config["rule_files"]]
    (scratch / "prometheus.yml").write_text(yaml.safe_dump(config))
    address = f"127.0.0.1:{free_port()}"

    def query(expression):
        with suppress(httpx.TransportError):
            url = f"http://{address}/api/v1/query"
            reply = httpx.get(url, params={"query": expression}, trust_env=False)
            assert reply.status_code in (200, 503), reply.text
            series = reply.json()["data"]["result"] if reply.is_success else []
            return [one["metric"] for one in series if math.isfinite(float(one["value"][1]))]
        return []

    command = ["prometheus", "--config.file=prometheus.yml", "--storage.tsdb.path=data"]
    with subprocess.Popen([*command, f"--web.listen-address={address}"], cwd=scratch) as process:
        try:
            yield query
        finally:
            process.terminate()


@pytest.fixture(scope="module")
def server(tmp_path_factory, paper_bundle):
    scratch = tmp_path_factory.mktemp("monitored")
    with serving(scratch, "--models", paper_bundle, "--workers", 2, key=KEY) as running:
        yield running


def test_each_alert_fires_when_it_should_and_only_then():
    cases = Path(__file__).with_name("alerts_test.yml")
    subprocess.run(["promtool", "test", "rules", cases], check=True)
    assert all(
        name in cases.read_text() for name in re.findall(r"alert: (\w+)", ALERTS.read_text())
    )


def test_prometheus_scrapes_with_the_key_and_every_dashboard_query_draws_something(
    server, tmp_path
):
    survey = room_survey(5)
    known = {"csi": csi_json(survey.csi), "position_m": survey.positions_m.tolist()}
    silent = {"amplitudes": [0, 0], "noise_w": 1, "budget_w": 1}
    with scraping(server, tmp_path) as query:
        wait_for(lambda: query('up{job="radiofix"} == 1'), 60)
        server.client.post("/feedback", json=known)
        wait_for(lambda: query("radiofix_feedback_error_meters_count"))
        server.client.post("/feedback", json=known)
        server.client.post("/feedback", json={**known, "max_error_m": 1e-9})
        server.client.post("/localise", json={"csi": known["csi"]})
        server.client.post("/allocate-power", json=silent)
        wait_for(lambda: query("radiofix_power_fallbacks_total > 0"))

        panels = json.loads((DEPLOY / "grafana/dashboards/radiofix.json").read_text())["panels"]
        for target in (target for panel in panels for target in panel["targets"]):
            series = query(target["expr"].replace("$__rate_interval", "1m"))
            assert series, target["expr"]
            assert set(re.findall(r"{{(\w+)}}", target["legendFormat"])) <= series[0].keys()
        for selector in re.findall(r"radiofix_\w+(?:{.*?})?", ALERTS.read_text()):
            assert query(selector), selector

    exposition = server.client.get("/metrics").content
    subprocess.run(["promtool", "check", "metrics"], input=exposition, check=True)
