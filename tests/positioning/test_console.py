import re

import numpy as np
import pytest

from radiofix import Localiser

NO_KEY = {"Authorization": ""}


def test_the_page_and_all_it_names_come_from_the_service_without_a_key(keyed_server):
    page = keyed_server.client.get("/", headers=NO_KEY)
    assert "default-src 'self'" in page.headers["content-security-policy"]
    links = set(re.findall(r'(?:src|href)="(.+?)"', page.text))
    assert "console/main.js" in links
    for link in links:
        assert "//" not in link
        assert keyed_server.client.get(f"/{link}", headers=NO_KEY).status_code == 200


@pytest.mark.parametrize("name", ["..%2Fconsole.py", "%2e%2e", "missing.js"])
def test_only_the_consoles_own_files_are_served(keyed_server, name):
    assert keyed_server.client.get(f"/console/{name}").status_code == 404


def test_the_site_needs_the_key_and_its_rectangles_are_the_surveyed_area(
    keyed_server, paper_bundle
):
    client = keyed_server.client
    assert client.get("/models/room-paper/site", headers=NO_KEY).status_code == 401
    assert client.get("/models/nowhere/site").status_code == 404
    site = client.get("/models/room-paper/site").json()
    points_m = np.random.default_rng(0).uniform(-2, [22, 12], (2000, 1, 2))
    low_m, high_m = np.hsplit(np.array(site["area_m"]), 2)
    drawn = ((low_m <= points_m) & (points_m < high_m)).all(axis=2).any(axis=1)
    assert (drawn == Localiser.load(paper_bundle).area.holds(points_m[:, 0])).all()
    example = site["examples"][0]
    (fix,) = client.post("/localise", json={"csi": example["csi"]}).json()["fixes"]
    assert fix["position_m"] == pytest.approx(example["position_m"], abs=2)
