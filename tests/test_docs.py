"""What the pages refer to exists: links, images, source files, commands and options."""

import json
import re
from itertools import pairwise
from urllib.parse import urlsplit

import pytest
from typer.main import get_command

from radiofix.cli import build_app
from tests.pages import PAGES, ROOT, commands, text, tokens


def anchors(page):
    """GitHub's: a heading in lower case, without punctuation, with hyphens for spaces."""
    headings = (after.content for t, after in pairwise(tokens(page)) if t.type == "heading_open")
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    """The file and the anchor of each relative link or image."""
    for token in tokens(page):
        if token.type in ("link_open", "image"):
            url = urlsplit(token.attrGet("href") or token.attrGet("src"))
            if not url.scheme:
                target = (ROOT / page).parent / url.path if url.path else ROOT / page
                yield target.resolve(), url.fragment


def inline_code(page):
    return [token.content for token in tokens(page) if token.type == "code_inline"]


def options_by_command(command, words=()):
    """Keyed by the words that follow `radiofix`, such as ("reproduce", "power")."""
    found = {words: [{*param.opts, *param.secondary_opts} for param in command.params]}
    for name, child in getattr(command, "commands", {}).items():
        found |= options_by_command(child, (*words, name))
    return found


@pytest.fixture(scope="module")
def options():
    return options_by_command(get_command(build_app()))


@pytest.mark.parametrize("page", PAGES)
def test_every_link_anchor_and_image_resolves(page):
    broken = [
        f"{target.name}#{anchor}"
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert broken == []


def test_the_readme_leads_to_every_page_and_some_page_shows_every_figure():
    assert set(ROOT.resolve().glob("docs/*.md")) <= {target for target, _ in links("README.md")}
    shown = {target for page in PAGES for target, _ in links(page)}
    assert set(ROOT.resolve().glob("docs/figures/*")) <= shown


def test_every_source_file_that_a_page_names_exists():
    folders = "service", "training", "models", "benchmarks", "tests"
    sources = [path for folder in folders for path in (ROOT / folder).rglob("*.py")]
    named = {
        name
        for page in set(PAGES) - {"CHANGELOG.md"}
        for name in re.findall(r"[\w/]+\.py\b", text(page))
    }
    assert named
    assert [name for name in named if not any(path.match(name) for path in sources)] == []


@pytest.mark.parametrize("page", PAGES)
def test_every_command_and_option_that_a_page_shows_exists(page, options):
    inline = [code.split()[1:] for code in inline_code(page) if code.startswith("radiofix ")]
    for words in [*commands(page), *inline]:
        command = max((known for known in options if known == tuple(words[: len(known)])), key=len)
        assert command or words[0].startswith("--"), words
        used = {word for word in words if word.startswith("--")}
        assert used <= {"--help"}.union(*options[command]), words


def test_every_option_and_route_is_on_some_page(options):
    manual = "".join(map(text, PAGES))
    mentioned = set(re.findall(r"--[\w-]+", manual))
    missing = [
        (command, spellings)
        for command, params in options.items()
        for spellings in params
        if min(spellings).startswith("--") and not spellings & mentioned
    ]
    assert missing == []
    routes = json.loads(text("openapi/openapi.json"))["paths"]
    assert [route for route in routes if not route.startswith("/v2") and route not in manual] == []
