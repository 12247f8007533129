"""The manual's commands are run as written. Blocks marked `console` need data or hardware, and are not."""

import re
import shlex
from pathlib import Path

import pytest

from conftest import SAMPLES
from qae_tui.keys import KEYS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"```(sh|python)\n(.*?)```", re.DOTALL)


@pytest.mark.parametrize("page", [page for page in PAGES if BLOCK.search(page.read_text())], ids=lambda page: page.name)
def test_commands_run(qae, page, capsys):
    Path("samples").symlink_to(SAMPLES)
    for language, code in BLOCK.findall(page.read_text()):
        if language == "python":
            exec(code, {})
            assert capsys.readouterr().out
            continue
        for program, *arguments in (shlex.split(line, comments=True) for line in code.splitlines()):
            assert program == "qae"
            if arguments[0] == "curate":  # test_tui.py drives it.
                qae(*arguments, fails="terminal")
            else:
                qae(*arguments)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            assert re.search(f"^#+ {anchor.replace('-', '.+')}$", target.read_text(), re.IGNORECASE | re.MULTILINE)


def test_every_key_is_documented():
    page = (ROOT / "docs" / "keys.md").read_text()
    rows = [f"| `{key.shown}` | {key.help} |" for keys in KEYS.values() for key in keys if key.help]
    assert [row for row in rows if row not in page] == []
