"""qae doctor"""

from dataclasses import asdict

import typer
from rich.text import Text

from qae.text.tokens import one_line
from qae_cli.options import Json
from qae_cli.terminal import print_json, say


def doctor(as_json: Json = False) -> None:
    """Check the GPU, models, WordNet, SQLite and disk. It fetches what is missing, so that qae then works offline."""
    from qae.diagnosis import run_checks

    checks = run_checks()
    if as_json:
        print_json([asdict(check) for check in checks])
    for check in () if as_json else checks:
        mark = ("ok  ", "green") if check.ok else ("FAIL", "bold red")
        say(Text.assemble(mark, f" {check.name:<8} {one_line(check.detail)}"))
    if not all(check.ok for check in checks):
        raise typer.Exit(1)
