import io
import zipfile

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from radiofix.errors import SurveyError
from radiofix.files.survey import CsiFile, Survey, SurveyFile, has_signal, read_survey, write_survey
from tests.sources.formats import random_csi

CSI = random_csi(25, 2, 3, 4)
POSITIONS_M = np.arange(50.0).reshape(25, 2) / 1000 + [690_000, 5_300_000]


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.setattr("radiofix.files.survey.CHUNK_BYTES", 1000)
    return tmp_path / "survey.npz"


def test_pieces_are_written_as_one_file_that_numpy_reads(path):
    whole = Survey(CSI, POSITIONS_M, np.array(["a"] * 10 + ["longer"] * 15), np.arange(25) < 7)
    assert write_survey([whole[:10], whole[:0], whole[10:]], path) == 25
    with np.load(path) as stored:
        assert_array_equal(stored["csi"], CSI, strict=True)
        assert_array_equal(stored["positions"], POSITIONS_M, strict=True)
    pieces = list(SurveyFile(path).chunks())
    assert [len(piece) for piece in pieces] == [5] * 5
    assert_array_equal(Survey.join(pieces).run, whole.run)
    assert_array_equal(Survey.join(pieces).los, whole.los)


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("dtype", ["<c8", ">c8", "<c16"])
def test_every_way_that_numpy_stores_an_array_reads_the_same(path, save, order, dtype):
    save(path, csi=CSI.astype(dtype, order), positions=np.asarray(POSITIONS_M, order=order))
    survey = read_survey(path)
    assert_array_equal(survey.csi, CSI, strict=True)
    assert_array_equal(survey.positions_m, POSITIONS_M)


def test_two_axes_mean_one_subcarrier_and_a_third_column_is_ignored(path):
    np.savez(path, csi=CSI[:2, 0, 0], positions=[[1, 2, np.nan], [3, 4, 0]], los=[[1], [-1]])
    survey = read_survey(path)
    assert survey.csi.shape == (2, 4, 1)
    assert (survey.positions_m.tolist(), survey.los.tolist()) == ([[1, 2], [3, 4]], [True, False])


def test_a_sample_has_signal_unless_all_of_it_is_zero():
    assert has_signal(np.array([[[0j], [0]], [[0], [1e-40j]]])).tolist() == [False, True]
    assert has_signal(CSI[:0]).shape == (0,)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"csi": None}, r"no 'csi', only \['positions'\]"),
        ({"positions": None}, "no 'positions'"),
        ({"csi": CSI.real}, "float32, not complex"),
        ({"csi": CSI.ravel()}, r"shape \(600,\)"),
        ({"csi": CSI[:0]}, "at least one sample"),
        ({"csi": np.where(np.arange(25) == 17, 1e39j, CSI.T.astype(complex)).T}, "sample 17"),
        ({"positions": POSITIONS_M.T}, r"\(2, 25\).*\(25, 2\)"),
        ({"positions": POSITIONS_M * np.nan}, "positions .* NaN or infinite at sample 0"),
        ({"run": np.arange(3)}, "3 values for 25"),
        ({"run": np.full(25, None)}, "cannot read run"),
        ({"los": np.full(25, "yes")}, "true/false"),
    ],
)
def test_a_wrong_survey_is_refused_with_the_cause(path, changes, message):
    variables = {"csi": CSI, "positions": POSITIONS_M} | changes
    np.savez(path, **{name: values for name, values in variables.items() if values is not None})
    with pytest.raises(SurveyError, match=message):
        read_survey(path)


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_a_file_cut_short_or_altered_is_refused(path, save):
    save(path, csi=CSI, positions=POSITIONS_M)
    content = path.read_bytes()
    for damaged in (b"", content[:3000], content[:3000] + b"\0\1\2\3" + content[3004:]):
        path.write_bytes(damaged)
        with pytest.raises(SurveyError, match=path.name):
            read_survey(path)


@pytest.mark.parametrize("order", "CF")
def test_an_array_shorter_than_its_header_says_is_refused(path, order):
    member = io.BytesIO()
    np.save(member, np.asarray(CSI, order=order))
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("csi.npy", member.getvalue()[:-8])
    with pytest.raises(SurveyError, match="ends too early"):
        list(CsiFile(path).csi_chunks())


@pytest.mark.parametrize(
    ("pieces", "message"),
    [
        ([], "no samples"),
        ([Survey(CSI, POSITIONS_M), Survey(CSI.mT, POSITIONS_M)], r"\(2, 3, 4\).*\(2, 4, 3\)"),
        ([Survey(CSI, POSITIONS_M), Survey(CSI, POSITIONS_M, run=np.arange(25))], "and run"),
    ],
)
def test_a_failed_write_leaves_the_old_file_and_nothing_else(path, pieces, message):
    path.write_text("an earlier survey")
    with pytest.raises(SurveyError, match=message):
        write_survey(pieces, path)
    assert [found.read_text() for found in path.parent.iterdir()] == ["an earlier survey"]
