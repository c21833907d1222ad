import json
import subprocess
import sys
from pathlib import Path

import jsonschema_rs
import pytest

COMMITTED = Path(__file__).parents[2] / "openapi/openapi.json"


def test_the_committed_document_is_the_one_served(client):
    assert client.get("/openapi.json").json() == json.loads(COMMITTED.read_text()), (
        "run: python -m radiofix.api.openapi > openapi/openapi.json"
    )


def test_every_post_has_examples_that_work_and_get_the_replies_described(shipped):
    document = json.loads(COMMITTED.read_text())
    posts = {path: item["post"] for path, item in document["paths"].items() if "post" in item}
    assert len(posts) == 6
    for path, post in posts.items():
        content = post["requestBody"]["content"]["application/json"]
        schema = document["components"]["schemas"][content["schema"]["$ref"].rpartition("/")[2]]
        named = [example["value"] for example in content.get("examples", {}).values()]
        described = post["responses"]["200"]["content"]["application/json"]["schema"]
        for example in named or schema["examples"]:
            reply = shipped.client.post(path.format(name="outdoor"), json=example)
            assert reply.is_success, reply.text
            jsonschema_rs.validate(
                {**described, "components": document["components"]}, reply.json()
            )


@pytest.mark.system
def test_schemathesis_finds_no_failure_and_no_reply_that_is_not_described(shipped, tmp_path):
    checks = [
        "not_a_server_error",
        "status_code_conformance",
        "content_type_conformance",
        "response_schema_conformance",
        "negative_data_rejection",
    ]
    command = [Path(sys.executable).with_name("schemathesis"), "run", COMMITTED]
    options = ["--url", shipped.url, "--checks", ",".join(checks), "--phases", "examples,fuzzing"]
    seeded = ["--seed", "0", "--max-examples", "25", "--suppress-health-check", "all"]
    result = subprocess.run(
        [*command, *options, *seeded], cwd=tmp_path, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stdout[-6000:]
