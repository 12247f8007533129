"""qae report"""

from pathlib import Path
from typing import Annotated

import typer

from qae.curation.workbench import DEFAULT_FILE
from qae_cli.options import MaybeTypesFile
from qae_cli.terminal import reporting, say


def report(
    events: Annotated[Path, typer.Argument(help="A file that `qae extract` wrote.")],
    out: Annotated[Path, typer.Option(metavar="FILE.html", help="The page to write.")] = Path("report.html"),
    types: MaybeTypesFile = None,
    title: Annotated[str, typer.Option(help="The page's heading.")] = "Events",
) -> None:
    """Write one self-contained HTML page of charts and searchable events, with the audit's accuracy."""
    from qae.reporting.page import write_report

    with reporting() as progress:
        count = write_report(events, out, title, types or (DEFAULT_FILE if DEFAULT_FILE.exists() else None), progress)
    say(f"Wrote {out}, with {count:,} events.")
