"""The store's one error, and SQLite's errors put in a user's terms."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class StoreError(Exception):
    """Its message gives the cause and the fix, and is shown without a traceback."""


_ADVICE = {
    "SQLITE_FULL": "the disk is full. Earlier work is whole; free some space and try again",
    "SQLITE_IOERR": "the disk failed or is full. Earlier work is whole; free some space and try again",
    "SQLITE_BUSY": "another program is holding it. Close that and try again",
    "SQLITE_READONLY": "it or its folder is read-only",
    "SQLITE_CANTOPEN": "it cannot be opened. Check that its folder exists and may be written",
    "SQLITE_NOTADB": "it is not a SQLite database",
    "SQLITE_CORRUPT": "it is damaged",
}


@contextmanager
def explained(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        name = getattr(error, "sqlite_errorname", "")
        advice = next((text for code, text in _ADVICE.items() if name.startswith(code)), str(error))
        raise StoreError(f"Cannot use {path}: {advice}.") from error
