"""Reading the README and the docs, and running their examples. A page is named from the root."""

import shlex
from pathlib import Path

from markdown_it import MarkdownIt
from typer.testing import CliRunner

from radiofix.cli import build_app

ROOT = Path(__file__).parents[1]
PAGES = [path.relative_to(ROOT).as_posix() for path in sorted(ROOT.glob("docs/*.md"))]
PAGES += ["README.md", "CHANGELOG.md"]


def text(page):
    return (ROOT / page).read_text(encoding="utf-8")


def tokens(page):
    """The page's Markdown in order, each run of text followed by its parts."""
    for token in MarkdownIt().enable("table").parse(text(page)):
        yield token
        yield from token.children or ()


def blocks(page, language):
    return [t.content for t in tokens(page) if t.type == "fence" and t.info == language]


def commands(page, program="radiofix"):
    """The arguments of each call of the program in the page's shell blocks."""
    lines = "".join(blocks(page, "sh")).replace("\\\n", "").splitlines()
    calls = (shlex.split(line, comments=True) for line in lines)
    return [words[1:] for words in calls if words[:1] == [program]]


def run_radiofix(arguments):
    """What the command prints. It must succeed."""
    result = CliRunner().invoke(build_app(), arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def run_python(page, **names):
    """Run the page's first Python block with these names, and return all that it defines."""
    exec(blocks(page, "python")[0], names)
    return names
