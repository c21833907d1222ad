"""Real ray tracing, checked against geometry worked by hand."""

import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from typer.testing import CliRunner

from radiofix.errors import InputError
from radiofix.files.survey import Survey, has_signal, read_survey
from radiofix_training.channel.rays import Radio
from radiofix_training.cli.simulate import app
from radiofix_training.sources.simulation.scenes import OUTDOOR
from radiofix_training.sources.simulation.sites import Block, Site, Station

pytestmark = pytest.mark.system

WAVELENGTH_M = 299_792_458 / 3.5e9
WALL_XML = """<scene version="2.1.0">
    <bsdf type="itu-radio-material" id="steel"><string name="type" value="metal"/></bsdf>
    <shape type="rectangle" id="wall">
        <transform name="to_world">
            <scale value="50"/><rotate y="1" angle="90"/><translate x="10"/>
        </transform>
        <ref id="steel" name="bsdf"/>
    </shape>
</scene>"""


def trace(*arguments, **options):
    from radiofix_training.sources.simulation.tracing import simulate

    return Survey.join(list(simulate(*arguments, **options)))


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).output


def free_space(offset_m):
    """(2, 4): Friis's amplitude, and the phase from each element's own distance to a far user."""
    distance_m = np.linalg.norm(offset_m)
    row, column = np.indices((2, 4)) * WAVELENGTH_M / 2
    nearer_m = (column * offset_m[1] + row * offset_m[2]) / distance_m
    phase = -2 * np.pi * (distance_m - nearer_m) / WAVELENGTH_M
    return WAVELENGTH_M / (4 * np.pi * distance_m) * np.exp(1j * phase)


def test_a_metal_wall_adds_the_users_mirror_image_and_hides_those_behind_it():
    wall = Block("metal", (10, 10), (-50, 50), (-50, 50))
    site = Site((wall,), (Station((0, 0, 6)),), (0, 0), (0, 0), rays=2000, through_walls=False)
    radio = Radio(rows=2, columns=4, fft_size=1, subcarriers=range(1), bandwidth_hz=1e6)
    survey = trace(site, np.array([[4.0, 3.0], [12.0, 0.0]]), radio=radio)
    expected = free_space([4, 3, -4.5]) - free_space([16, 3, -4.5])
    assert_allclose(survey.csi[0, ..., 0], expected, rtol=2e-3)
    assert survey.los.tolist() == has_signal(survey.csi).tolist() == [True, False]


def test_the_screen_shades_station_1_only_and_a_run_repeats():
    drive_m = np.array([[20.0, 10.0], [20.0, 40.0], [20.0, 70.0]])
    first, second = (trace(OUTDOOR, drive_m, station) for station in OUTDOOR.stations[:2])
    assert (first.los.tolist(), second.los.tolist()) == ([True, False, True], [True] * 3)
    assert has_signal(first.csi).all()
    assert_array_equal(trace(OUTDOOR, drive_m).csi, first.csi)


def test_a_batch_that_no_path_reaches_is_all_zeros():
    survey = trace(replace(OUTDOOR, bounces=0), np.array([[20.0, 40.0]]))
    assert (survey.csi.shape, survey.csi.any(), survey.los.any()) == ((1, 8, 16, 1), False, False)


def test_the_command_writes_a_survey_and_its_map(tmp_path):
    out, plan = tmp_path / "indoor.npz", tmp_path / "plan.png"
    options = ["--spacing-m", 2, "--array", "2x4", "--subcarriers", "0:1024:256", "--map", plan]
    assert "30 samples of 2 rows × 4 columns × 4 subcarriers" in run(
        "indoor", "--out", out, *options
    )
    assert 0.3 < read_survey(out).los.mean() < 0.9
    assert plan.read_bytes().startswith(b"\x89PNG")


def test_a_users_own_scene_is_traced_and_a_broken_one_is_named(tmp_path):
    scene, out = tmp_path / "wall.xml", tmp_path / "wall.npz"
    options = ["--station-m", 0, 0, 6, "--area-m", 8.5, 11.5, 0, 0, "--rays", 2000, "--out", out]
    scene.write_text(WALL_XML)
    run(scene, *options)
    assert read_survey(out).los.tolist() == [True, True, False, False]
    scene.write_text(WALL_XML[:100])
    with pytest.raises(InputError, match="cannot use the scene"):
        run(scene, *options)


def test_without_a_usable_llvm_the_command_says_what_to_install(tmp_path):
    command = [sys.executable, "-m", "radiofix", "simulate", "indoor", "--out", tmp_path / "s.npz"]
    settings = {"DRJIT_LIBLLVM_PATH": str(tmp_path / "none.so"), "CUDA_VISIBLE_DEVICES": ""}
    result = subprocess.run(command, env=os.environ | settings, capture_output=True, text=True)
    assert result.returncode == 1
    assert "apt install libllvm19" in result.stderr
