"""Results on stdout and progress on stderr. Users' text is never read as markup or escape codes."""

import json
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from rich import box
from rich import progress as bars
from rich.console import Console
from rich.table import Table
from rich.text import Text

from qae.progress import Progress, Report
from qae.text.tokens import one_line

_LOG_SECONDS = 10


def say(message: str | Text, style: str = "") -> None:
    Console(soft_wrap=True).print(message if isinstance(message, Text) else Text(one_line(message), style))


def note(message: str, style: str = "") -> None:
    # After a dropped connection there is no terminal, and that must not stop a checkpoint being saved.
    with suppress(OSError):
        Console(stderr=True, soft_wrap=True).print(Text(one_line(message), style))


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=2))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]], left: int = 1) -> None:
    """The first `left` columns hold text, and the others figures."""
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for n, name in enumerate(header):
        table.add_column(Text(one_line(name)), justify="left" if n < left else "right", overflow="fold")
    for row in rows:
        table.add_row(*(Text(f"{cell:,}" if isinstance(cell, int) else one_line(str(cell))) for cell in row))
    console = Console()
    (console if console.is_terminal else Console(width=160)).print(table)


@contextmanager
def reporting() -> Iterator[Report]:
    """Progress bars on a terminal, and otherwise a plain line now and then."""
    console = Console(stderr=True)
    if not console.is_terminal:
        yield _log_lines()
        return
    display = bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        bars.TimeRemainingColumn(elapsed_when_finished=True),
        bars.TextColumn("{task.fields[detail]}", markup=False),
        console=console,
        auto_refresh=False,
    )
    tasks: dict[str, bars.TaskID] = {}
    drawn = 0.0

    def report(item: Progress | str) -> None:
        nonlocal drawn
        with suppress(OSError):
            if isinstance(item, str):
                console.print(Text(one_line(item)), soft_wrap=True)
                return
            if item.task not in tasks:
                display.start()
                tasks[item.task] = display.add_task(item.task, detail="")
            due = time.monotonic() - drawn > 0.2 or item.done >= item.total
            drawn = time.monotonic() if due else drawn
            display.update(tasks[item.task], completed=item.done, total=item.total, detail=item.detail, refresh=due)

    try:
        yield report
    finally:
        with suppress(OSError):
            display.live.stop()


def _log_lines() -> Report:
    last: dict[str, float] = {}

    def report(item: Progress | str) -> None:
        if isinstance(item, str):
            note(item)
        elif item.done >= item.total or time.monotonic() - last.get(item.task, -1e9) > _LOG_SECONDS:
            last[item.task] = time.monotonic()
            note(f"{item.task}: {100 * item.done // max(item.total, 1)}% {item.detail}")

    return report
