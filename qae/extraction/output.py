"""Writing and reading files of events: JSON Lines, CSV and SQLite."""

import csv
import json
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, cast

from qae.errors import QaeError
from qae.extraction.rows import EventRow
from qae.files import replacing
from qae.text.decoding import open_text
from qae.text.limits import MAX_RECORD
from qae.text.tokens import one_line
from qae_store import events as database

SUFFIXES = (".jsonl", ".csv", ".db")
_LEADING = ("doc_id", "date", "type", "trigger", "score", "realis")
_TRAILING = ("event_date", "sentence", "group_id", "method", "model", "sentence_start", "trigger_start", "trigger_end")
# A spreadsheet runs a cell that starts with one of the first four. An apostrophe makes it text.
_FORMULA = re.compile(r"'*\s*[=+\-@]|'*[\t\r]")
_MAX_CELL = 32_000


def check_output(path: Path) -> None:
    """Before the work starts: the ending is known, and only a file of events will be replaced."""
    if path.suffix.lower() not in SUFFIXES:
        raise QaeError(f"Cannot tell what to write to {path}. End its name in .jsonl, .csv or .db.")
    if path.is_dir() or (path.exists() and path.stat().st_size and not _holds_events(path)):
        raise QaeError(f"{path} exists and is not a file of events, so it will not be replaced. Choose another --out.")


def _holds_events(path: Path) -> bool:
    if path.suffix.lower() == ".db":
        return database.is_events_file(path)
    with path.open("rb") as stream:
        first = stream.readline(MAX_RECORD)
    return b"doc_id" in first and b"sentence_start" in first and b"trigger" in first


def write_rows(path: Path, rows: Callable[[], Iterable[EventRow]], roles: Iterable[str]) -> None:
    """`rows` is called twice for CSV, whose header needs every metadata key."""
    with replacing(path) as fresh:
        if path.suffix.lower() == ".db":
            database.write_events(fresh, rows())
        elif path.suffix.lower() == ".csv":
            _write_csv(fresh, rows, list(roles))
        else:
            with fresh.open("w", encoding="utf-8") as stream:
                stream.writelines(json_line(row) for row in rows())


def json_line(row: EventRow) -> str:
    """Readable, but with nothing that a terminal acts on or that some readers take for a line end."""
    line = json.dumps(row, ensure_ascii=False)
    return re.sub("[\x7f-\x9f\u2028\u2029]", lambda found: f"\\u{ord(found[0]):04x}", line) + "\n"


def _cell(value: object) -> object:
    if isinstance(value, int | float) or value is None:
        return value
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    # One character for one, so that offsets into the sentence hold.
    text = re.sub("[\x00-\x1f\x7f-\x9f]", " ", text)[:_MAX_CELL]
    return "'" + text if _FORMULA.match(text) else text


def _write_csv(path: Path, rows: Callable[[], Iterable[EventRow]], roles: list[str]) -> None:
    keys = list({key: None for row in rows() for key in row["metadata"]})
    own = {*_LEADING, *_TRAILING, "arguments"}
    header = [*_LEADING, *(f"role_{r}" if r in own else r for r in roles), *_TRAILING, "arguments"]
    # Excel reads UTF-8 only after a byte order mark.
    with path.open("w", encoding="utf-8-sig", newline="") as stream:
        writer = csv.writer(stream)
        writer.writerow(map(_cell, [*header, *(f"meta_{key}" if key in header else key for key in keys)]))
        for row in rows():
            trigger = row["trigger"]
            flat = {**row, "trigger": trigger["text"], "trigger_start": trigger["start"], "trigger_end": trigger["end"]}
            filled = ["; ".join(one_line(a["text"]) for a in row["arguments"] if a["role"] == role) for role in roles]
            values = [*map(flat.get, _LEADING), *filled, *map(flat.get, _TRAILING), row["arguments"]]
            writer.writerow(map(_cell, [*values, *map(row["metadata"].get, keys)]))


def read_rows(path: Path) -> Iterator[EventRow]:
    if not path.is_file():
        raise QaeError(f"There is no file {path}. `qae extract CORPUS --out {path.name}` writes it.")
    if path.suffix.lower() == ".db":
        yield from cast(Iterator[EventRow], database.read_events(path))
        return
    number = 0
    try:
        for row in _csv_rows(path) if path.suffix.lower() == ".csv" else _json_rows(path):
            number += 1
            blank = dict.fromkeys(("realis", "date", "event_date", "group_id", "method", "model"), "")
            required = {key: row[key] for key in ("doc_id", "type", "score", "sentence", "sentence_start", "trigger")}
            yield cast(EventRow, blank | {"arguments": [], "metadata": {}} | row | required)
    except (KeyError, ValueError, TypeError, csv.Error) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error)
        raise QaeError(
            f"{path} is not a file of events from `qae extract`: near row {max(number, 1)}, {cause}."
        ) from error


def _json_rows(path: Path) -> Iterator[dict[str, Any]]:
    with open_text(path) as stream:
        yield from map(json.loads, filter(str.strip, stream))


def _csv_rows(path: Path) -> Iterator[dict[str, Any]]:
    """Also as a spreadsheet saves it again: with another separator, and decimal commas."""
    csv.field_size_limit(MAX_RECORD)
    with open_text(path) as stream:
        first = next((line for line in stream if "sentence_start" in line.lower()), None)
        if first is None:
            raise KeyError("sentence_start")
        delimiter = max(",;\t|", key=first.count)
        header = [name.strip() for name in next(csv.reader([first], delimiter=delimiter))]
        header = [
            n.lower() if n.lower() in (*_LEADING, *_TRAILING, "arguments") and n.lower() not in header else n
            for n in header
        ]
        for cells in filter(any, csv.reader(stream, delimiter=delimiter, skipinitialspace=True)):
            texts = [cell[1:] if cell[:1] == "'" and _FORMULA.match(cell[1:]) else cell for cell in cells]
            row: dict[str, Any] = dict(zip(header, texts, strict=False))
            extra = header[header.index("arguments") + 1 :]
            yield {key: row[key] for key in (*_LEADING, *_TRAILING[:5])} | {
                "score": float(row["score"].replace(",", ".")),
                "sentence_start": int(row["sentence_start"]),
                "trigger": {"text": row["trigger"], "start": int(row["trigger_start"]), "end": int(row["trigger_end"])},
                "arguments": json.loads(row["arguments"]),
                "metadata": {key.removeprefix("meta_"): row[key] for key in extra if row.get(key)},
            }
