"""The console in headless Chromium."""

import json
import shutil

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

from radiofix import Localiser
from tests.api.servers import csi_json
from tests.positioning.names import KEY, MARKUP
from tests.sites import room_survey

pytestmark = pytest.mark.system

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    assert path, "install Chromium to test the console"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture
def locked(browser, keyed_server):
    """The page before the key is given. It must raise nothing, and call no other origin."""
    faults, urls = [], []
    with browser.new_context() as context:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda line: "status of 4" in line.text or faults.append(line.text))
        page.on("request", lambda request: urls.append(request.url))
        page.goto(keyed_server.url)
        yield page
    assert faults == []
    assert all(url.startswith(keyed_server.url) and KEY not in url for url in urls)


@pytest.fixture
def page(locked):
    locked.fill("#key", KEY)
    locked.press("#key", "Enter")
    expect(locked.locator("#status")).to_have_text("ok")
    return locked


def figure(page, name, panel="position"):
    page.wait_for_selector(f"#{panel}[aria-busy=false]")
    return page.locator(f"#{panel} dt:text-is('{name}') + dd").inner_text()


def area_m2(page):
    return float(figure(page, "Region area").split()[0])


def test_a_wrong_key_opens_nothing(locked):
    locked.fill("#key", "wrong")
    locked.press("#key", "Enter")
    expect(locked.locator("#start-error")).to_have_text("That key is wrong.")
    expect(locked.locator("#position")).to_be_hidden()


def test_noise_grows_the_region_and_turns_the_status(page):
    page.select_option("#model", "room")
    clean_m2 = area_m2(page)
    page.fill("#noise", "60")
    assert area_m2(page) > 2 * clean_m2
    expect(page.locator("#status")).to_have_text("unreliable")
    expect(page.locator("#reasons")).to_contain_text("unlike what was surveyed")


def test_with_every_antenna_dead_there_is_no_signal_and_no_ellipse(page):
    expect(page.locator("ellipse")).to_have_count(2)
    page.fill("#dead", "32")
    expect(page.locator("#status")).to_have_text("no_signal")
    expect(page.locator("ellipse")).to_have_count(0)


def test_the_ellipse_is_drawn_along_its_bearing(page):
    page.select_option("#model", "room")
    page.locator("#site .example").nth(3).dispatch_event("click")
    bearing_deg = float(figure(page, "Orientation").removesuffix("°"))
    assert page.locator("#sample").evaluate("select => select.selectedIndex") == 3
    east, south = page.locator("#close ellipse").evaluate("e => [e.getCTM().c, e.getCTM().d]")
    assert np.degrees(np.arctan2(east, -south)) % 180 == pytest.approx(bearing_deg, abs=0.6)


@pytest.mark.parametrize("name", ["request.json", "one.npy", "batch.npy"])
def test_an_upload_gets_the_fix_that_python_gets(page, paper_bundle, tmp_path, name):
    csi = room_survey(3, seed=5).csi
    (tmp_path / "request.json").write_text(json.dumps({"csi": csi_json(csi[0])}), "utf-8-sig")
    np.save(tmp_path / "one.npy", csi[0, ..., 0].astype(np.complex128))
    np.save(tmp_path / "batch.npy", csi)
    page.set_input_files("#upload", tmp_path / name)
    expect(page.locator("#sample option:checked")).to_have_text(f"{name}, sample 1")
    x_m, y_m = Localiser.load(paper_bundle).locate(csi[0]).position_m[0]
    assert figure(page, "Position") == f"{x_m:.2f}, {y_m:.2f} m"


def test_a_bad_upload_says_why_and_leaves_no_old_fix_showing(page, tmp_path):
    (tmp_path / "turned.json").write_text(json.dumps(csi_json(np.ones((8, 4), complex))))
    np.save(tmp_path / "real.npy", np.ones((4, 8)))
    for name, cause in [("turned.json", "shape (8, 4)"), ("real.npy", "complex array")]:
        page.set_input_files("#upload", tmp_path / name)
        expect(page.locator("#position-error")).to_contain_text(cause)
        expect(page.locator("#status")).to_be_empty()


def test_a_bundles_name_stays_text_and_an_anchor_gives_a_latitude(page):
    page.select_option("#model", MARKUP)
    assert area_m2(page) > 0
    expect(page.locator("#model option:checked")).to_have_text(MARKUP)
    expect(page.locator("main img")).to_have_count(0)
    page.select_option("#model", "vienna")
    assert figure(page, "Latitude").startswith("48.200")


def test_the_power_bars_fill_up_to_the_level(page):
    assert figure(page, "Channel 1 gets", "power") == "5.68 W"
    tops = page.locator("#filling .power, #filling .level").evaluate_all(
        "shapes => shapes.map(shape => shape.getBBox().y)"
    )
    assert tops == pytest.approx([tops[-1]] * 6, abs=0.01)
    expect(page.locator("#spread .power, #spread .net")).to_have_count(2)
    page.fill("#std", "1")
    assert figure(page, "Off, exact", "power") == "0.0%"
    page.fill("#amplitudes", "0,5 0,9")
    expect(page.locator("#power-error")).to_contain_text("with spaces between")
