"""What the deployment files say of the service must stay true of it."""

import re
from pathlib import Path

import yaml

from radiofix.api.access import is_open
from radiofix.settings import Settings

ROOT = Path(__file__).parents[2]


def test_compose_publishes_on_loopback_only_and_gives_prometheus_the_key():
    compose = yaml.safe_load((ROOT / "docker-compose.yml").read_text())
    ports = [port for service in compose["services"].values() for port in service.get("ports", ())]
    assert len(ports) == 3
    assert all(port.startswith("127.0.0.1:") for port in ports)
    prometheus = yaml.safe_load((ROOT / "deploy/prometheus/prometheus.yml").read_text())
    (job,) = prometheus["scrape_configs"]
    (key,) = compose["services"]["prometheus"]["configs"]
    assert key["target"] == job["authorization"]["credentials_file"]
    assert "RADIOFIX_API_KEY" in compose["configs"][key["source"]]["content"]


def test_the_files_that_compose_mounts_exist():
    paths = re.findall(r"\./[\w/.]+", (ROOT / "docker-compose.yml").read_text())
    assert paths
    assert [path for path in paths if not (ROOT / path).exists()] == []


def test_every_variable_is_a_setting():
    files = [ROOT / "Dockerfile", ROOT / "docker-compose.yml", *ROOT.glob("deploy/kubernetes/*")]
    used = {name for file in files for name in re.findall(r"RADIOFIX_(\w+)", file.read_text())}
    assert {"API_KEY"} <= used <= {name.upper() for name in Settings.model_fields}


def test_kubernetes_probes_need_no_key():
    deployment = yaml.safe_load((ROOT / "deploy/kubernetes/deployment.yaml").read_text())
    (container,) = deployment["spec"]["template"]["spec"]["containers"]
    probes = (container[f"{kind}Probe"] for kind in ("startup", "readiness", "liveness"))
    assert all(is_open(probe["httpGet"]["path"]) for probe in probes)
