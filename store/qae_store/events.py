"""Extracted events as a SQLite database that Datasette can browse."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

from sqlite_utils import Database

from qae_store.errors import StoreError, explained

_APPLICATION_ID = 0x71616532
_TEXT = ("doc_id", "type", "realis", "date", "event_date", "group_id", "method", "model", "sentence")
_SCHEMA = f"""
PRAGMA application_id = {_APPLICATION_ID};
CREATE TABLE events (id INTEGER PRIMARY KEY, {", ".join(f"{name} TEXT" for name in _TEXT)}, score REAL,
    "trigger" TEXT, trigger_start INTEGER, trigger_end INTEGER, sentence_start INTEGER, metadata TEXT);
CREATE TABLE arguments (id INTEGER PRIMARY KEY, event_id INTEGER REFERENCES events (id), role TEXT, text TEXT,
    start INTEGER, "end" INTEGER, score REAL, date TEXT);
"""


def write_events(path: Path, rows: Iterable[Mapping[str, Any]]) -> None:
    with explained(path), closing(Database(path, execute_plugins=False)) as db:
        db.executescript(_SCHEMA)
        with db.atomic():
            for number, row in enumerate(rows, start=1):
                trigger = [row["trigger"][key] for key in ("text", "start", "end")]
                values = [number, *(row[name] for name in _TEXT), row["score"], *trigger, row["sentence_start"]]
                db.execute(
                    f"INSERT INTO events VALUES ({'?, ' * len(values)}?)",
                    [*values, json.dumps(row["metadata"], ensure_ascii=False)],
                )
                db.conn.executemany(
                    "INSERT INTO arguments VALUES (NULL, :event, :role, :text, :start, :end, :score, :date)",
                    ({"event": number, "date": None, **argument} for argument in row["arguments"]),
                )
        db.table("arguments").create_index(["event_id"])
        db.table("events").create_index(["type"])
        db.table("events").enable_fts(["sentence"], fts_version="FTS5")


def is_events_file(path: Path) -> bool:
    with path.open("rb") as stream:
        return int.from_bytes(stream.read(72)[68:]) == _APPLICATION_ID


def read_events(path: Path) -> Iterator[dict[str, Any]]:
    if not is_events_file(path):
        raise StoreError(f"{path} is not a database of events. `qae extract --out FILE.db` writes one.")
    with explained(path), closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as connection:
        connection.row_factory = sqlite3.Row
        for row in map(dict, connection.execute("SELECT * FROM events ORDER BY id")):
            found = connection.execute(
                'SELECT role, text, start, "end", score, date FROM arguments WHERE event_id = ?', [row.pop("id")]
            )
            row["trigger"] = {"text": row["trigger"], "start": row.pop("trigger_start"), "end": row.pop("trigger_end")}
            arguments = [{key: value for key, value in dict(a).items() if value is not None} for a in found]
            yield row | {"arguments": arguments, "metadata": json.loads(row["metadata"])}
