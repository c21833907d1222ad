import itertools
from pathlib import Path

import h5py
import numpy as np
import pytest
import scipy.io
from numpy.testing import assert_allclose, assert_array_equal

from radiofix.errors import InputError, SurveyError
from radiofix.files.survey import CsiFile
from tests.sources.formats import random_csi, save_v73

CSI = random_csi(23, 5, 7)
POSITIONS_M = np.random.default_rng(1).random((23, 2)) * 10 + [690_000, 5_300_000]


def save_hdf5(path, variables, **storage):
    with h5py.File(path, "w") as file:
        for name, values in variables.items():
            stored = values.astype(h5py.string_dtype()) if values.dtype.kind == "U" else values
            file.create_dataset(name, data=stored, **storage)


def save_column_major(path, variables):
    np.savez_compressed(path, **{k: np.asfortranarray(v) for k, v in variables.items()})


WRITERS = {
    "plain.npz": lambda path, variables: np.savez(path, **variables),
    "column-major.npz": save_column_major,
    "v5.mat": scipy.io.savemat,
    "v7.mat": lambda path, variables: scipy.io.savemat(path, variables, do_compression=True),
    "v73.mat": save_v73,
    "v73-plain.mat": lambda path, variables: save_v73(path, variables, compression=None),
    "plain.h5": save_hdf5,
    "chunked.h5": lambda path, variables: save_hdf5(path, variables, compression="gzip"),
}


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize("shape", [(4, 4, 4), (23, 2, 3, 5), (3, 3), (2, 2, 2, 2)])
def test_one_array_imports_identically_from_every_container(imported, name, shape):
    samples = shape[0]
    csi, positions_m = random_csi(*shape), np.arange(3.0 * samples).reshape(-1, 3)
    run, los = np.resize(["monday", "süd"], samples), np.arange(samples) % 2 == 0
    WRITERS[name](name, {"csi": csi, "positions": positions_m, "run": run, "los": los})
    survey = imported(name)
    assert_array_equal(survey.csi, csi[..., None] if csi.ndim == 2 else csi, strict=True)
    assert_array_equal(survey.positions_m, positions_m[:, :2])
    assert_array_equal(survey.run, run)
    assert_array_equal(survey.los, los)


@pytest.mark.parametrize("name", ["plain.npz", "column-major.npz", "v5.mat", "v73.mat", "plain.h5"])
def test_axes_may_come_in_any_order(imported, name):
    for order in itertools.permutations(range(3)):
        WRITERS[name](name, {"H": CSI.transpose(order), "xy": POSITIONS_M.T})
        axes = ",".join(np.take(["samples", "antennas", "subcarriers"], order))
        survey = imported(f"{name} --csi H --positions xy --axes {axes}")
        assert_array_equal(survey.csi, CSI)
        assert_array_equal(survey.positions_m, POSITIONS_M)


def test_ctw_2019_is_transposed_not_reshaped(imported):
    save_hdf5("h.hdf5", {"h_Estimated": np.stack([CSI.real, CSI.imag], axis=-1).T})
    save_hdf5("r.hdf5", {"r_Position": np.column_stack([POSITIONS_M, np.zeros(23)]).T})
    survey = imported(
        "h.hdf5 --csi h_Estimated --axes parts,subcarriers,antennas,samples "
        "--positions-file r.hdf5 --positions r_Position"
    )
    assert_array_equal(survey.csi, CSI)
    assert_array_equal(survey.positions_m, POSITIONS_M)


@pytest.mark.parametrize(
    ("parts", "options"),
    [
        ((CSI.real, CSI.imag), "--real a --imag b"),
        ((abs(CSI), np.angle(CSI)), "--amplitude a --phase b --amplitude-unit linear"),
        (
            (20 * np.log10(abs(CSI)), np.angle(CSI, deg=True)),
            "--amplitude a --phase b --amplitude-unit dB --phase-unit deg",
        ),
    ],
)
def test_two_real_variables_make_complex_csi(imported, parts, options):
    x_mm, y_mm = POSITIONS_M.T * 1000
    np.savez("in.npz", a=parts[0], b=parts[1], east=x_mm, north=y_mm)
    survey = imported(f"in.npz {options} --positions east,north --position-unit mm")
    assert_allclose(survey.csi, CSI, rtol=1e-5)
    assert_allclose(survey.positions_m, POSITIONS_M, rtol=0, atol=1e-8)


def test_matlab_structs_and_cells_are_reached_by_name(imported):
    days = np.resize(["mon", "tuesday"], 23)
    fields = {"H": CSI, "xy": POSITIONS_M, "day": days.astype(object)}
    scipy.io.savemat("v5.mat", {"data": fields})
    save_v73("v73.mat", {"data/H": CSI, "data/xy": POSITIONS_M})
    with h5py.File("v73.mat", "r+") as file:
        for day in set(days):
            file[f"#refs#/{day}"] = np.array([[ord(letter)] for letter in day], np.uint16)
            file[f"#refs#/{day}"].attrs["MATLAB_class"] = np.bytes_("char")
        cells = [[file[f"#refs#/{day}"].ref for day in days]]
        file.create_dataset("data/day", data=cells, dtype=h5py.ref_dtype)
    for name in ("v5.mat", "v73.mat"):
        survey = imported(f"{name} --csi data/H --positions data.xy --run data/day")
        assert_array_equal(survey.csi, CSI)
        assert_array_equal(survey.run, days)


def test_matlab_may_have_dropped_the_axis_of_a_single_subcarrier(imported):
    scipy.io.savemat("in.mat", {"csi": CSI, "positions": POSITIONS_M})
    survey = imported("in.mat --axes samples,rows,columns,subcarriers")
    assert_array_equal(survey.csi, CSI[..., None])


def test_an_npy_takes_its_positions_from_another_file(imported):
    np.save("h.npy", CSI)
    np.save("xy.npy", POSITIONS_M)
    np.savetxt("xy.csv", POSITIONS_M * 100, delimiter=";", header="X (cm);Y (cm)")
    for name in ("xy.npy", "xy.csv"):
        survey = imported(f"h.npy --positions-file {name}")
        assert_array_equal(survey.csi, CSI)
        assert_allclose(survey.positions_m, POSITIONS_M, rtol=0, atol=1e-8)


def test_degrees_are_not_taken_for_metres(imported):
    degrees = [16.37, 48.2] + 7e-4 * np.random.default_rng(0).random((23, 2))
    np.savez("in.npz", csi=CSI, positions=degrees)
    with pytest.raises(SurveyError, match=r"look like degrees.*--position-unit"):
        imported("in.npz")
    assert not Path("out.npz").exists()
    assert_array_equal(imported("in.npz --position-unit m").positions_m, degrees)


def test_a_capture_without_positions_is_written_for_localise(run_import):
    np.save("h.npy", CSI)
    run_import("h.npy --no-positions")
    assert CsiFile(Path("out.npz")).variables == ["csi"]


def test_sources_are_joined_folded_and_thinned(imported):
    for name in ("a.npz", "b.npz"):
        np.savez(name, csi=CSI.reshape(23, 35), positions=POSITIONS_M)
    survey = imported("a.npz b.npz --run-per-file --shape 5x7 --subcarriers 1:7:2")
    assert_array_equal(survey.csi, np.concatenate([CSI, CSI])[..., 1::2])
    assert survey.run.tolist() == ["a.npz"] * 23 + ["b.npz"] * 23


def test_invalid_samples_are_named_or_on_request_left_out(run_import, imported):
    csi, positions_m = CSI.astype(complex), POSITIONS_M.copy()
    csi[20, 1, 1], positions_m[21, 1] = 1e39, np.nan
    np.savez("in.npz", csi=csi, positions=positions_m)
    with pytest.raises(SurveyError, match=r"CSI of sample 20 .* --skip-invalid"):
        run_import("in.npz")
    assert "Left out 2 " in run_import("in.npz --skip-invalid")
    assert_array_equal(imported("in.npz --skip-invalid").csi, np.delete(CSI, [20, 21], axis=0))


@pytest.mark.parametrize(
    ("variables", "options", "message"),
    [
        ({"H": CSI}, "", r"no variable 'csi'; it holds H \(23, 5, 7\) complex64.*--csi"),
        ({"csi": CSI}, "", "no variable 'positions'.*--positions-file"),
        ({"csi": CSI.real}, "", "not complex.*parts in --axes"),
        ({"csi": CSI.real}, "--axes samples,antennas,parts", "not 2 long"),
        ({"csi": CSI.T, "positions": POSITIONS_M}, "", r"\(7, 5, 23\).*\(23, 2\).*--axes"),
        ({"csi": random_csi(4, 4, 4), "positions": np.ones((2, 4))}, "", "--axes"),
        ({"csi": CSI, "positions": POSITIONS_M[1:]}, "", r"\(22, 2\)"),
        ({"csi": CSI[:0], "positions": POSITIONS_M[:0]}, "", "empty"),
        ({"csi": CSI}, "--axes samples,antennas", "each of its 3 axes"),
        ({"csi": CSI}, "--axes samples,rows,subcarriers", "both rows and columns"),
        ({"csi": CSI}, "--axes samples,antennas,tones", "has 'tones'; choose from samples"),
        ({"csi": np.empty((1, 23), object)}, "", "cell, struct or object array.*stack"),
        ({"csi": CSI}, "--real csi", "--real with --imag"),
        ({"a": CSI.real, "b": CSI.imag.T}, "--real a --imag b", "other part has shape"),
        ({"a": abs(CSI)}, "--amplitude a --phase a --at 0 0", "--amplitude-unit db or"),
        ({"csi": CSI, "run": np.arange(5)}, "--at 0 0", "5 values for 23"),
        ({"csi": CSI}, "--at 0 0 --shape 6x6", "35 values"),
        ({"csi": CSI}, "--at 0 0 --subcarriers 0:8", "within 0:7"),
        ({"csi": CSI}, "--at 0 0 --no-positions", "not both"),
        ({"csi": CSI}, "--station 2", "--station does not apply"),
    ],
)
def test_what_cannot_be_settled_is_refused_with_the_cause(run_import, variables, options, message):
    np.savez("in.npz", **variables)
    Path("out.npz").write_text("an earlier survey")
    with pytest.raises(SurveyError, match=message):
        run_import(f"in.npz {options}")
    assert Path("out.npz").read_text() == "an earlier survey"


@pytest.mark.parametrize("name", [*WRITERS, "h.npy"])
@pytest.mark.parametrize("kept", [0, 0.02, 0.5])
def test_a_file_cut_short_is_refused_by_name(run_import, name, kept):
    WRITERS.get(name, lambda path, variables: np.save(path, CSI))(name, {"csi": CSI})
    content = Path(name).read_bytes()
    Path(name).write_bytes(content[: int(kept * len(content))])
    with pytest.raises(SurveyError, match=name):
        run_import(f"{name} --at 0 0")
    assert [path.name for path in Path().iterdir()] == [name]


def test_pickled_arrays_are_never_loaded(run_import):
    np.savez("in.npz", csi=CSI, positions=POSITIONS_M.astype(object))
    with pytest.raises(SurveyError, match="pickle"):
        run_import("in.npz")


def test_an_input_is_never_overwritten(run_import):
    np.savez("out.npz", csi=CSI, positions=POSITIONS_M, notes=[1])
    with pytest.raises(InputError, match="also an input"):
        run_import("./out.npz")
