import re

import httpx
import pytest

from radiofix.settings import Settings, SettingsError
from tests.api.servers import csi_json, serving

KEY = "open-sesame"


@pytest.fixture(scope="module")
def guarded(tmp_path_factory, paper_bundle):
    with serving(tmp_path_factory.mktemp("guarded"), "--models", paper_bundle, key=KEY) as server:
        yield server


@pytest.fixture(scope="module")
def stranger(guarded):
    with httpx.Client(base_url=guarded.url, trust_env=False) as client:
        yield client


def test_the_key_guards_everything_but_health_and_static_pages(guarded, stranger):
    open_to_all = set()
    for path, operations in stranger.get("/openapi.json").json()["paths"].items():
        for method in operations:
            url = path.replace("{name}", "room-paper")
            assert guarded.client.request(method, url).status_code != 401
            if stranger.request(method, url).status_code != 401:
                open_to_all.add(path)
    assert open_to_all == {"/healthz", "/readyz", "/v2/health/live", "/v2/health/ready"}


@pytest.mark.parametrize(
    "header", [KEY, f"Basic {KEY}", f"Bearer {KEY}x", "Bearer", b"Bearer \xff"]
)
def test_a_wrong_key_is_refused(stranger, header):
    reply = stranger.get("/models", headers={"Authorization": header})
    assert (reply.status_code, reply.headers["www-authenticate"]) == (401, "Bearer")


def test_the_docs_page_needs_no_key_and_nothing_from_outside(stranger):
    page = stranger.get("/docs").text
    assets = re.findall(r'(?:src|href)="([^"]+)"', page)
    assert len(assets) == 3
    assert all(asset.startswith("/docs/") and stranger.get(asset).is_success for asset in assets)
    assert '"validatorUrl": null' in page


def test_logs_carry_the_request_id_and_no_csi_position_or_key(guarded, survey):
    body = {"csi": csi_json(survey.csi[0].ravel()), "position_m": [12.345678, 1]}
    reply = guarded.client.post("/feedback", json=body, headers={"X-Request-ID": "trace-7"})
    refused = guarded.client.post("/localise", json=body, headers={"X-Request-ID": 'no "quotes"'})
    lines = {line.get("request_id"): line for line in guarded.log()}
    assert reply.headers["x-request-id"] == "trace-7"
    assert (lines["trace-7"]["route"], lines["trace-7"]["status"]) == ("/feedback", 200)
    assert lines[refused.headers["x-request-id"]]["status"] == 422
    private = [
        KEY,
        "quotes",
        12.345678,
        body["csi"]["real"][0],
        *reply.json()["fixes"][0]["position_m"],
    ]
    assert not any(str(value)[:8] in guarded.log_file.read_text() for value in private)


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "example.org"])
def test_leaving_loopback_takes_a_key_or_an_opt_out(host, monkeypatch):
    monkeypatch.setenv("RADIOFIX_API_KEY", "")
    with pytest.raises(SettingsError, match="RADIOFIX_API_KEY"):
        Settings.read(host=host)
    assert Settings.read(host=host, allow_unauthenticated=True).bearer_token is None
    monkeypatch.setenv("RADIOFIX_API_KEY", "from-a-file\n")
    assert Settings.read(host=host).bearer_token == b"from-a-file"


def test_an_option_beats_its_variable_and_a_bad_value_names_both(monkeypatch):
    monkeypatch.setenv("RADIOFIX_MAX_BATCH", "7")
    assert Settings.read(max_batch=None).max_batch == 7
    assert Settings.read(max_batch=9).max_batch == 9
    with pytest.raises(SettingsError, match=r"--workers \(RADIOFIX_WORKERS\)"):
        Settings.read(workers=0)
