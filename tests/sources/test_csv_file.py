import re
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from radiofix.errors import SurveyError

CLEAN = """\
x,y,run,los,real_0,real_1,imag_0,imag_1,time
1250.5,-2.25,monday,true,0.125,-1.5,0.75,2.5,9
1251.75,3.5,monday,false,-4e-4,1.25,3.125,-0.5,10
1300.25,4,tuesday,1,12.5,0.5,-7.25,0.001,11
"""
CSI = np.complex64(
    [[0.125 + 0.75j, -1.5 + 2.5j], [-4e-4 + 3.125j, 1.25 - 0.5j], [12.5 - 7.25j, 0.5 + 0.001j]]
)
SEMICOLONS = CLEAN.replace(",", ";")


@pytest.fixture
def table(imported):
    def read(text, options="", encoding="utf-8"):
        Path("in.csv").write_bytes(text.encode(encoding))
        return imported(f"in.csv {options}")

    return read


@pytest.mark.parametrize(
    "text",
    [
        pytest.param(CLEAN, id="clean"),
        pytest.param(SEMICOLONS, id="semicolons"),
        pytest.param(SEMICOLONS.replace(".", ","), id="decimal commas"),
        pytest.param(re.sub(r"(-?\d+)\.(\d+)", r'"\1,\2"', CLEAN), id="quoted decimal commas"),
        pytest.param(CLEAN.replace(",", "\t"), id="tabs"),
        pytest.param(CLEAN.replace(",10\n", ',"late, and\nwet"\n'), id="a cell of two lines"),
        pytest.param("\ufeff" + CLEAN.replace("\n", "\r\n"), id="from Excel"),
        pytest.param("sep=;\n" + SEMICOLONS, id="separator line"),
        pytest.param("Phase 2 survey, hall 3,,\n\n" + CLEAN, id="title"),
        pytest.param(CLEAN.replace("\n", "\n\n,,,\n# a note\n"), id="blank lines and comments"),
        pytest.param(CLEAN.replace("real_", "Re ").replace("x,y", "X,Y"), id="letter case"),
        pytest.param(CLEAN.replace(",", " , "), id="spaces"),
        pytest.param(CLEAN.replace("\n", ",\n"), id="trailing separators"),
        pytest.param("# " + CLEAN, id="numpy.savetxt"),
        pytest.param(CLEAN.replace("-", "−"), id="typeset minus"),
        pytest.param(
            CLEAN.replace("10\n", "10\n" + CLEAN.split()[0] + "\n"), id="two files joined"
        ),
    ],
)
def test_a_table_as_people_save_it_gives_the_same_survey(table, text):
    survey = table(text)
    assert_array_equal(survey.csi, CSI[..., None])
    assert survey.positions_m.tolist() == [[1250.5, -2.25], [1251.75, 3.5], [1300.25, 4]]
    assert survey.run.tolist() == ["monday", "monday", "tuesday"]
    assert survey.los.tolist() == [True, False, True]


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("csi_0,csi_1\n3+4j,(-2j)", ""),
        ("h1;h2\n3,0 + 4,0i;0+-2i", ""),
        ("amp_lin_0,amp_lin_1,phase_0,phase_1\n5,2,0.9272952,-1.5707963", ""),
        ("mag0 [dB],mag1 [dB],arg0 (°),arg1 (°)\n13.9794,6.0206,53.1301,270", ""),
        ("h0_im,h0_re,h1_im,h1_re\n4,3,-2,0", ""),
        ("re_10,re_9,im_10,im_9\n0,3,-2,4", ""),
        ("re_-1,re_1,im_-1,im_1\n3,0,4,-2", ""),
        ("I0,Q0,I1,Q1\n3,4,0,-2", "--real i --imag q"),
        ("csi_0_0,csi_0_1,csi_1_0,csi_1_1\n3,4,0,-2", "--axes samples,antennas,parts"),
    ],
)
def test_each_way_of_writing_complex_numbers_is_read(table, text, options):
    assert_allclose(table(text, f"--at 1 2 {options}").csi, [[[3 + 4j], [-2j]]], atol=1e-5)


def test_the_numbers_in_the_names_give_the_shape(table):
    text = "h_0_0,h_1_0,h_0_1,h_1_1,h_0_2,h_1_2\n1j,4j,2j,5j,3j,6j"
    expected = np.array([[[1j, 2j, 3j], [4j, 5j, 6j]]])
    assert_array_equal(table(text, "--at 0 0").csi, expected)
    assert_array_equal(table(text, "--at 0 0 --axes samples,subcarriers,antennas").csi, expected.mT)


def test_a_complex_column_need_not_share_the_decimal_comma(table):
    survey = table("x;y;csi_0\n1,5;2,25;0.5+1.5j")
    assert (survey.positions_m.tolist(), survey.csi.item()) == ([[1.5, 2.25]], 0.5 + 1.5j)


@pytest.mark.parametrize(("mark", "option"), [(",", "comma"), (".", "point")])
def test_a_mark_that_may_group_thousands_is_not_guessed(table, mark, option):
    text = f"x_mm;y_mm;csi_0\n1{mark}250;300;0.5+1j"
    with pytest.raises(SurveyError, match=r"decimals or thousands; give --decimal"):
        table(text)
    assert_allclose(table(text, f"--decimal {option}").positions_m, [[0.00125, 0.3]])


def test_another_encoding_is_asked_for(table):
    text = CLEAN.replace("monday", "süd")
    with pytest.raises(SurveyError, match="--encoding"):
        table(text, encoding="cp1252")
    assert table(text, "--encoding cp1252", encoding="cp1252").run[0] == "süd"


@pytest.mark.parametrize("missing", ["", "n/a", "#DIV/0!"])
def test_rows_with_missing_values_are_left_out_on_request(table, missing):
    survey = table(CLEAN.replace("1251.75", missing).replace("12.5", "NaN"), "--skip-invalid")
    assert_array_equal(survey.csi[..., 0], CSI[:1])


def test_positions_from_another_file_must_be_as_many_as_the_rows(table):
    np.save("xy.npy", [[1, 2], [3, 4], [5, 6]])
    assert table(CLEAN, "--positions-file xy.npy").positions_m.tolist() == [[1, 2], [3, 4], [5, 6]]
    for count in (2, 4):
        np.save("xy.npy", np.ones((count, 2)))
        with pytest.raises(SurveyError, match=f"has {count} positions"):
            table(CLEAN, "--positions-file xy.npy")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        (CLEAN.split()[0], "has no samples"),
        ("1,2,3,4\n5,6,7,8", "needs a header"),
        ("x,y,antenna,real,imag\n1,2,0,3,4", "a row for each sample"),
        (CLEAN.replace("12.5", "high"), "line 4, column real_0: 'high' is not a number"),
        (CLEAN.replace("12.5", ""), "line 4, column real_0: '' is a missing value"),
        (CLEAN.replace("12.5", "12,5"), "line 4, has 10 cells but the header on line 1 has 9"),
        (CLEAN[:-12], "line 4, has 7 cells"),
        (SEMICOLONS.replace("1300.25", "1,300"), "line 4, column x: .* thousands"),
        (SEMICOLONS.replace(".", ",").replace("12,5", "1.250"), "line 4, column real_0: .* '.'"),
        (CLEAN.replace("false", "maybe"), "line 3, column los"),
        (CLEAN.replace("imag_1", "other"), "no imag column numbered 1"),
        (CLEAN.replace("time", "re1"), "real_1 and re1 clash"),
        (CLEAN.replace("x,y", "lat,lon"), "--positions X,Y"),
        (CLEAN.replace("time", "pos_x"), "--positions X,Y"),
        ("x,y,h_0_0,h_1_1\n0,0,1j,2j", "full grid"),
        ("x,y,csi_0,csi_1\n0,0,1,2", "real numbers, not complex"),
        ("x,y,amplitude_0,phase_0\n0,0,26.5,1", "26.5, may be in dB or linear"),
        ("x,y,amp_db_0,phase_0\n0,0,26.5,170", "reach 170.*--phase-unit deg"),
        ("x,y,amp_lin_0,phase_0\n0,0,-60,1", "negative.*--amplitude-unit db"),
    ],
)
def test_a_table_that_cannot_be_read_gets_a_message_naming_the_cause(table, text, message):
    with pytest.raises(SurveyError, match=message):
        table(text)
