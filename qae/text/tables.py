"""Files that hold many documents: CSV, JSON, JSON Lines, spreadsheets and Parquet, as rows of named values."""

import csv
import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any, TypeAlias

import ijson

from qae.errors import QaeError
from qae.text.decoding import open_bytes, open_text
from qae.text.limits import MAX_OBJECT, MAX_RECORD, check_archive, extra

# A row's number, and its values or why it could not be read.
Rows: TypeAlias = Iterator[tuple[int, dict[str, Any] | str]]

_NAMES = {
    "text": ("text", "body", "content", "article", "fulltext", "articletext", "bodytext", "articlebody",
             "maintext", "story", "contents", "sentence", "document"),
    "id": ("id", "docid", "documentid", "articleid", "uid", "uuid"),
    "date": ("date", "published", "publishedat", "publishdate", "publisheddate", "datepublished", "pubdate",
             "publicationdate", "datepublish", "datetime", "timestamp", "createdat", "created"),
}  # fmt: skip
_DELIMITERS = ",;\t|"
_TITLE_ROWS = 30


@dataclass(frozen=True)
class Columns:
    """The columns that the user named. The others are recognised."""

    text: str | None = None
    id: str | None = None
    date: str | None = None

    def find(self, kind: str, names: Iterable[Any]) -> str | None:
        available = {_plain(name): name for name in names if isinstance(name, str)}
        named = getattr(self, kind)
        return next((available[key] for key in ([_plain(named)] if named else _NAMES[kind]) if key in available), None)

    def missing(self, kind: str, names: Iterable[Any]) -> QaeError:
        named, listed = (getattr(self, kind), ", ".join(str(name)[:30] for name in islice(filter(None, names), 12)))
        wanted = f"column {named!r}" if named else f"{kind} column"
        return QaeError(f"it has no {wanted}, only: {listed}. Name one with --{kind}-column")


def _plain(name: str) -> str:
    return re.sub(r"[\W_]+", "", name).lower()


def _lines(stream: IO[str]) -> Iterator[str]:
    for line in iter(lambda: stream.readline(MAX_RECORD), ""):
        if len(line) == MAX_RECORD:
            raise QaeError(f"it has a line of over {MAX_RECORD:,} characters, the limit")
        yield line


def _is_header(cells: Iterable[Any], columns: Columns) -> bool:
    return columns.find("text", cells) is not None


def _table(rows: Iterable[Sequence[Any]], columns: Columns) -> Rows:
    """The rows under the header, which is the first row that names a text column. A string is a bad row."""
    filled = (row for row in rows if any(cell is not None and str(cell).strip() for cell in row))
    head = list(islice(filled, _TITLE_ROWS))
    widths = [0 if isinstance(row, str) else sum(map(bool, row)) for row in head]
    at = next((n for n, row in enumerate(head) if widths[n] and _is_header(row, columns)), None)
    # Titles are narrower than their header. Under a row as wide, "Article" is a value and not a column's name.
    if at is None or (at and widths[at - 1] >= max(widths[at], 2) and widths[0] == widths[at]):
        if head:
            raise columns.missing("text", head[max(range(len(head[:5])), key=widths.__getitem__)])
        return
    header = [str(cell or "").strip() for cell in head[at]]
    names = [f"{name}_{n + 1}" if name and name in header[:n] else name for n, name in enumerate(header)]
    for number, row in enumerate(chain(head[at + 1 :], filled), start=1):
        if isinstance(row, str):
            yield number, row
        elif any(row[len(names) :]):
            yield number, "it has more cells than the header, so a separator in it is not quoted"
        elif list(row) != list(head[at]):  # Joined exports repeat their header.
            yield number, {name: cell for name, cell in zip(names, row, strict=False) if name}


def read_csv(path: Path, columns: Columns) -> Rows:
    csv.field_size_limit(MAX_RECORD)
    with open_text(path) as stream:
        lines = _lines(stream)
        head = list(islice(lines, _TITLE_ROWS))

        def header_width(delimiter: str) -> int:
            rows = (next(csv.reader([line[:10_000]], delimiter=delimiter, skipinitialspace=True), []) for line in head)
            return next((len(row) for row in rows if _is_header(row, columns)), 0)

        delimiter = max(_DELIMITERS, key=lambda d: (header_width(d), bool(head) and head[0].count(d)))
        # With one column there is nothing to separate, and people do not quote their commas.
        delimiter = "\0" if header_width(delimiter) == 1 else delimiter
        unquoted = delimiter == "\t" and any(re.search(r'(^|\t)"[^"\t]*"[^"\t\r\n]', line) for line in head)
        quoting: Any = csv.QUOTE_NONE if unquoted else csv.QUOTE_MINIMAL
        # Strict, or one stray quote would silently swallow the rows after it.
        reader = csv.reader(
            chain(head, lines), delimiter=delimiter, quoting=quoting, skipinitialspace=True, strict=True
        )
        yield from _table(_csv_rows(reader), columns)


def _csv_rows(reader: Any) -> Iterator[list[str] | str]:
    while True:
        first = reader.line_num + 1
        try:
            yield next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            yield f"a quotation mark in lines {first} to {reader.line_num} is not closed or doubled ({error})"


def read_json_lines(path: Path, columns: Columns) -> Rows:
    with open_text(path) as stream:
        for number, line in enumerate(filter(str.strip, _lines(stream)), start=1):
            try:
                yield number, _record(json.loads(line))
            except (ValueError, RecursionError) as error:
                yield number, f"it is not JSON ({error})"


def read_json(path: Path, columns: Columns) -> Rows:
    """An array of records, an object that holds one, a single record, or JSON Lines under another name."""
    with open_text(path) as stream:
        try:
            events = ijson.parse(_Utf8(stream), multiple_values=True, use_float=True)
            first = next(events, None)
            is_array = first is not None and first[1] == "start_array"
            if not is_array:
                events = _bounded_objects(events)
            values = ijson.items(chain([first], events), "item" if is_array else "") if first else ()
            records = (record for value in values for record in _unwrapped(value, columns))
            yield from enumerate(map(_record, records), start=1)
        except ijson.JSONError as error:
            raise QaeError(f"it is not valid JSON ({str(error).splitlines()[0]})") from error


def _bounded_objects(events: Iterable[tuple[str, str, Any]]) -> Iterator[tuple[str, str, Any]]:
    """An array is read a record at a time, but an object is held whole."""
    size = 0
    for event in events:
        size = 0 if event[:2] == ("", "end_map") else size + (len(event[2]) if event[1] == "string" else 8)
        if size > MAX_OBJECT:
            raise QaeError(f"it is one object of over {MAX_OBJECT:,} characters. Save it as an array or as JSON Lines")
        yield event


class _Utf8:
    """ijson reads bytes."""

    def __init__(self, stream: IO[str]) -> None:
        self._stream = stream

    def read(self, size: int) -> bytes:
        return self._stream.read(size // 4).encode()


def _unwrapped(value: Any, columns: Columns) -> list[Any]:
    if isinstance(value, dict) and not _is_header(list(value), columns):
        for inner in value.values():
            if isinstance(inner, list) and inner and isinstance(inner[0], dict) and _is_header(inner[0], columns):
                return inner
    return [value]


def _record(value: Any) -> dict[str, Any] | str:
    if isinstance(value, str):
        return {"text": value}
    return value if isinstance(value, dict) else "it is not an object"


def read_spreadsheet(path: Path, columns: Columns) -> Rows:
    """Every sheet that has a text column."""
    check_archive(path)
    with open_bytes(path) as stream:
        book = extra("openpyxl", "office").load_workbook(stream, read_only=True, data_only=True)
        number, complaints = 0, []
        for sheet in book.worksheets:
            try:
                for _, row in _table(sheet.iter_rows(values_only=True), columns):
                    number += 1
                    yield number, row
            except QaeError as error:
                complaints.append(error)
        if complaints and not number:
            raise complaints[0]


def read_parquet(path: Path, columns: Columns) -> Rows:
    batches = extra("pyarrow.parquet", "parquet").ParquetFile(path).iter_batches(batch_size=256)
    yield from enumerate((row for batch in batches for row in batch.to_pylist()), start=1)


READERS: dict[str, Callable[[Path, Columns], Rows]] = {
    ".csv": read_csv,
    ".tsv": read_csv,
    ".jsonl": read_json_lines,
    ".ndjson": read_json_lines,
    ".jsonlines": read_json_lines,
    ".json": read_json,
    ".xlsx": read_spreadsheet,
    ".parquet": read_parquet,
}
