"""The `qae` command, and the one place where errors become messages."""

import errno
import os
import sys
from importlib.metadata import version
from typing import Annotated

import typer

from qae.errors import QaeError
from qae_cli import base, curate, data, doctor, evaluate, extract, index, report, score, simulate, train, types
from qae_cli.terminal import note
from qae_store.errors import StoreError

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
app.command()(curate.curate)
app.command()(train.train)
app.command()(extract.extract)
app.command("eval")(evaluate.evaluate)
app.command()(report.report)
app.command()(index.index)
app.command()(score.score)
app.command()(simulate.simulate)
app.command()(doctor.doctor)
app.add_typer(types.app, name="types")
app.add_typer(data.app, name="data")
app.add_typer(base.app, name="base")


def _show_version(asked: bool) -> None:
    if asked:
        print(f"qae {version('qae')}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Define new event types in minutes, then extract who did what, where and when."""


def main(arguments: list[str] | None = None) -> None:
    os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
    try:
        app(arguments, prog_name="qae")
    except (QaeError, StoreError) as error:
        _fail(str(error))
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            _fail("The disk is full. Earlier work is whole: free some space and run the command again.")
        _fail(f"{error.filename}: {error.strerror}." if error.filename else f"{error}.")
    except RuntimeError as error:
        if type(error).__name__ != "OutOfMemoryError":  # By name, since importing torch takes a second.
            raise
        _fail("The GPU has too little free memory even for one sentence. Try another --device, or a smaller --encoder.")


def _fail(message: str) -> None:
    note(f"Error: {message}", "bold red")
    sys.exit(1)
