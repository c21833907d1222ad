import doctest

import pytest

from tests.pages import text


@pytest.mark.parametrize("page", ["docs/power.md", "docs/power-uncertainty.md"])
def test_the_examples_print_what_the_page_shows(page):
    examples = doctest.DocTestParser().get_doctest(text(page), {}, page, "", 0)
    results = doctest.DocTestRunner().run(examples)
    assert results.attempted
    assert not results.failed
