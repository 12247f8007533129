"""How long jobs say where they are."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias


@dataclass(frozen=True)
class Progress:
    """Replaces the last report for the same task."""

    task: str
    done: int
    total: int
    detail: str = ""


# A plain string is a note to show once.
Report: TypeAlias = Callable[[Progress | str], None]


def silent(_: Progress | str) -> None:
    """A report that goes nowhere."""
