import doctest
from pathlib import Path

import pytest


@pytest.mark.parametrize("page", ["power.md", "power-uncertainty.md"])
def test_the_examples_print_what_the_page_shows(page):
    text = (Path(__file__).parents[2] / "docs" / page).read_text(encoding="utf-8")
    results = doctest.DocTestRunner().run(
        doctest.DocTestParser().get_doctest(text, {}, page, "", 0)
    )
    assert results.attempted
    assert not results.failed
