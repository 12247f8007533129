"""The curation file: small, precious, and changed only in undoable transactions."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self, TypeAlias

from sqlite_utils import Database

from qae_store.errors import StoreError, explained
from qae_store.migrations import APPLICATION_ID, migrations

Row: TypeAlias = dict[str, Any]

_BUSY_SECONDS = 30
_KEYS = {
    "types": ("id",),
    "keywords": ("type_id", "text"),
    "rejected_keywords": ("type_id", "text"),
    "sentences": ("key",),
    "judgements": ("type_id", "sentence", "start", "end"),
    "audit_sentences": ("sentence",),
}


class Edit:
    """One action's changes. Each is kept as the row before and after, which is all that undo needs."""

    def __init__(self, db: Database, label: str) -> None:
        self._db, self.label = db, label
        self.changes: list[tuple[str, Row | None, Row | None]] = []

    def find(self, table: str, **values: Any) -> list[Row]:
        return list(self._db.table(table).rows_where(_matching(values), list(values.values())))

    def next_number(self, table: str, column: str) -> int:
        return int(self._db.execute(f'SELECT coalesce(max("{column}"), 0) + 1 FROM "{table}"').fetchone()[0])

    def put(self, table: str, row: Row) -> None:
        """Insert a row, or replace the one with its key."""
        before = next(iter(self.find(table, **{key: row[key] for key in _KEYS[table]})), None)
        if before != row:
            self._change(table, before, row)

    def delete(self, table: str, **values: Any) -> list[Row]:
        rows = self.find(table, **values)
        for row in rows:
            self._change(table, row, None)
        return rows

    def _change(self, table: str, before: Row | None, after: Row | None) -> None:
        _apply(self._db, table, before, after)
        self.changes.append((table, before, after))


class CurationFile:
    """It uses SQLite's rollback journal, since WAL does not work on NFS. One thread at a time may use it."""

    def __init__(self, path: Path, db: Database) -> None:
        self.path, self._db = path, db

    @classmethod
    def open(cls, path: Path, *, create: bool = False) -> Self:
        if not path.exists() and not create:
            raise StoreError(f"{path} does not exist. Make it with `qae curate CORPUS`, or name yours with --types.")
        if path.exists() and not (create and path.is_file() and path.stat().st_size == 0):
            _refuse_other_files(path)
        with explained(path):
            db = Database(sqlite3.connect(path, timeout=_BUSY_SECONDS, check_same_thread=False), execute_plugins=False)
            db.execute("PRAGMA trusted_schema = OFF")
            if len(migrations.applied(db)) + len(pending := migrations.pending(db)) > _known_migrations():
                raise StoreError(f"{path} was written by a newer qae. Upgrade qae to open it.")
            if pending:
                with db.atomic():
                    migrations.apply(db)
            db.execute("PRAGMA foreign_keys = ON")
        return cls(path, db)

    def close(self) -> None:
        self._db.close()

    def tables(self) -> dict[str, list[Row]]:
        """Everything but the history, as of one moment."""
        with explained(self.path), self._db.atomic():
            return {table: list(self._db.table(table).rows) for table in _KEYS}

    def setting(self, key: str) -> Any:
        with explained(self.path):
            found = self._db.execute("SELECT value FROM settings WHERE key = ?", [key]).fetchall()
        return json.loads(found[0][0]) if found else None

    def set_setting(self, key: str, value: Any) -> None:
        with self._writing():
            self._db.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", [key, json.dumps(value)])

    @contextmanager
    def edit(self, label: str) -> Iterator[Edit]:
        """Committed when the block ends, or not at all."""
        with self._writing():
            edit = Edit(self._db, label)
            yield edit
            if edit.changes:
                self._db.execute("DELETE FROM history WHERE undone")
                self._db.execute(
                    "INSERT INTO history (label, changes, undone) VALUES (?, ?, 0)",
                    [edit.label, json.dumps(edit.changes)],
                )

    def undo(self) -> str | None:
        """The label of the action that was undone, if there was one."""
        return self._travel("SELECT id, label, changes FROM history WHERE NOT undone ORDER BY id DESC LIMIT 1", True)

    def redo(self) -> str | None:
        return self._travel("SELECT id, label, changes FROM history WHERE undone ORDER BY id LIMIT 1", False)

    def _travel(self, query: str, back: bool) -> str | None:
        with self._writing():
            for number, label, encoded in self._db.execute(query).fetchall():
                changes = json.loads(encoded)
                for table, before, after in reversed(changes) if back else changes:
                    _apply(self._db, table, *((after, before) if back else (before, after)))
                self._db.execute("UPDATE history SET undone = ? WHERE id = ?", [back, number])
                return str(label)
        return None

    @contextmanager
    def _writing(self) -> Iterator[None]:
        # A transaction that reads and then writes fails at once against another writer. IMMEDIATE waits.
        with explained(self.path):
            self._db.conn.execute("BEGIN IMMEDIATE")
            try:
                self._db.conn.execute("PRAGMA defer_foreign_keys = ON")
                yield
                self._db.conn.commit()
            finally:
                self._db.conn.rollback()


def _known_migrations() -> int:
    return len(migrations.pending(Database(memory=True, execute_plugins=False)))


def _refuse_other_files(path: Path) -> None:
    """By the header alone: SQLite might write to a database merely to open it."""
    header = b""
    if path.is_file():
        with path.open("rb") as stream:
            header = stream.read(72)
    if not header.startswith(b"SQLite format 3\0") or int.from_bytes(header[68:]) != APPLICATION_ID:
        hint = "Import it with `qae types import`" if path.suffix == ".toml" else "Name another file with --types"
        raise StoreError(f"{path} is not a qae curation file, and was left untouched. {hint}.")


def _matching(values: Row) -> str:
    return " AND ".join(f"{_quoted(column)} = ?" for column in values) or "1"


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _apply(db: Database, table: str, before: Row | None, after: Row | None) -> None:
    if before is not None:
        key = {column: before[column] for column in _KEYS[table]}
        db.execute(f"DELETE FROM {_quoted(table)} WHERE {_matching(key)}", list(key.values()))
    if after is not None:
        columns, marks = ", ".join(map(_quoted, after)), ", ".join("?" * len(after))
        db.execute(f"INSERT INTO {_quoted(table)} ({columns}) VALUES ({marks})", list(after.values()))
