import pytest

from radiofix.errors import InputError
from tests.pages import run_radiofix


@pytest.mark.parametrize(
    "command",
    [
        "simulate indoor --frequency-hz 2400",
        "simulate indoor --bandwidth-hz 20",
        "import O1_3p5B --bandwidth-hz 0.02",
    ],
)
def test_megahertz_and_gigahertz_are_not_taken_for_hertz(command, clone):
    *_, option, value = words = command.split()
    with pytest.raises(InputError, match=f"{option} is {value}; give it in hertz"):
        run_radiofix([*words, "--out", "survey.npz"])
