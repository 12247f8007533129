"""A corpus: a file or folder, read as a stream of documents. What is passed over is always reported."""

import json
import os
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from qae.errors import QaeError
from qae.files import is_own_output
from qae.text import pages, tables
from qae.text.decoding import bytes_read
from qae.text.limits import MAX_DOCUMENT
from qae.text.tables import Columns

FORMATS = "txt, md, CSV, TSV, JSON, JSON Lines, HTML, docx, xlsx, PDF and Parquet"
_LISTED = 3
_COMMON = "the of and to in is was that for on with by at from it he she said are were has"
_COMMON_ENGLISH = frozenset(_COMMON.split())
_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True, slots=True)
class Document:
    id: str
    text: str
    date: str = ""
    metadata: dict[str, Any] = field(default_factory=dict)


def _format(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


@dataclass(frozen=True)
class Corpus:
    path: Path
    columns: Columns = field(default_factory=Columns)

    def name_of(self, file: Path) -> str:
        name = file.name if file == self.path else file.relative_to(self.path).as_posix()
        return _SURROGATE.sub("\ufffd", name)

    def files(self, note: Callable[[str], None]) -> list[Path]:
        """The files to read, in a fixed order. Links are followed, but nothing is visited twice."""
        if not self.path.exists():
            raise QaeError(f"The corpus {self.path} does not exist. Give a file or folder of {FORMATS}.")
        found, seen = [], set()
        skipped: dict[str, list[str]] = {}

        def visit(path: Path) -> None:
            status = path.stat()
            reason = ""
            if (status.st_dev, status.st_ino) in seen:
                reason = "linked to something already read"
            elif path != self.path and (path.name.startswith((".", "~$")) or path.name == "__MACOSX"):
                reason = "hidden"
            elif path != self.path and is_own_output(path):
                reason = "written by qae"
            elif not path.is_dir() and not (path.is_file() and _format(path) in pages.READERS | tables.READERS):
                reason = "not in a format that qae reads"
            if reason:
                skipped.setdefault(reason, []).append(self.name_of(path))
                return
            seen.add((status.st_dev, status.st_ino))
            if not path.is_dir():
                found.append(path)
                return
            for entry in sorted(os.scandir(path), key=lambda e: (e.is_symlink(), e.name)):
                try:
                    visit(Path(entry))
                except OSError as error:
                    note(f"Cannot read {self.name_of(Path(entry))}: {error.strerror}.")

        visit(self.path)
        for reason, names in skipped.items():
            note(f"Skipped {len(names):,} {reason}: {_listed(names)}.")
        if not found:
            raise QaeError(f"{self.path} has no file that qae can read. It reads {FORMATS}, and text may be gzipped.")
        return sorted(found)

    def read(self, file: Path, note: Callable[[str], None]) -> Iterator[Document]:
        """One file's documents. A bad row or file is noted, and never stops the rest."""
        name, count = self.name_of(file), 0
        odd: dict[str, list[str]] = {}
        try:
            for where, item in self._items(file, name):
                if isinstance(item, Document) and not item.text.strip():
                    item = "it is empty"
                elif isinstance(item, Document) and len(item.text) > MAX_DOCUMENT:
                    item = f"it is over {MAX_DOCUMENT:,} characters, the limit for one document"
                if isinstance(item, str):
                    odd.setdefault(f"skipped, since {item}", []).append(where)
                    continue
                if not _looks_english(item.text):
                    odd.setdefault("read, but not English prose, which is all that qae's models know", []).append(where)
                if "\ufffd" in item.text:
                    odd.setdefault("read, with \ufffd for bytes that are not in the file's encoding", []).append(where)
                count += 1
                yield item
        except Exception as error:  # Each format's library has errors of its own for a damaged file.
            cause = str(error) if isinstance(error, QaeError) else f"it is damaged or unreadable ({error})"
            note(f"Cannot read {name}{f' past its first {count:,} documents' if count else ''}: {cause}.")
        for reason, places in list(odd.items())[:10]:
            note(f"{name}{f', row {_listed(places)}' if places[0] else ''}: {reason}.")
        if len(odd) > 10:
            note(f"{name}: {sum(map(len, list(odd.values())[10:])):,} more rows have other faults.")

    def _items(self, file: Path, name: str) -> Iterator[tuple[str, Document | str]]:
        if _format(file) in pages.READERS:
            yield "", Document(name, pages.READERS[_format(file)](file))
            return
        known: dict[tuple[str, ...], list[str | None]] = {}
        for number, row in tables.READERS[_format(file)](file, self.columns):
            if isinstance(row, str):
                yield str(number), row
                continue
            if (names := tuple(row)) not in known:
                known[names] = [self.columns.find(kind, names) for kind in ("text", "id", "date")]
                for kind, found in zip(("text", "id", "date"), known[names], strict=True):
                    # A first row with other columns but no text is a header's fault, not the row's.
                    if found is None and number == 1 and getattr(self.columns, kind):
                        raise self.columns.missing(kind, names)
            if known[names][0] is None:
                yield str(number), str(self.columns.missing("text", names))
            elif isinstance(row[known[names][0] or ""], dict):
                yield str(number), 'its text is an object. From pandas, save with to_json(orient="records")'
            else:
                yield str(number), _document(row, f"{name}:{number}", *known[names])

    def documents(self, files: list[Path], note: Callable[[str], None]) -> Iterator[tuple[Document, int, int]]:
        """Each document, with the bytes read so far and in all. A repeated id gets a suffix: a, a#2, a#3."""
        done, total = 0, sum(file.stat().st_size for file in files)
        seen: Counter[int] = Counter()
        repeated = []
        for file in files:
            for document in self.read(file, note):
                key = hash(document.id)
                seen[key] += 1
                if seen[key] > 1:
                    repeated.append(document.id)
                    document = Document(f"{document.id}#{seen[key]}", document.text, document.date, document.metadata)
                yield document, done + bytes_read(file), total
            done += file.stat().st_size
        if repeated:
            note(f"{len(repeated):,} documents repeat an id, and got a suffix such as #2: {_listed(repeated)}.")


def _document(row: dict[str, Any], place: str, text: str | None, key: str | None, date: str | None) -> Document:
    def shown(value: Any) -> str:
        if isinstance(value, list):
            return "\n\n".join(map(shown, value))
        value = int(value) if isinstance(value, float) and value.is_integer() else value
        return "" if value is None else _SURROGATE.sub("\ufffd", str(value))

    # NaN, which is not JSON, is the value that differs from itself.
    rest = {name: value for name, value in row.items() if name not in (text, key) and value == value}
    metadata = json.loads(_SURROGATE.sub("\ufffd", json.dumps(rest, default=str, ensure_ascii=False)))
    identifier, content, day = (shown(row.get(column or "")) for column in (key, text, date))
    return Document(identifier.strip() or place, content, day.strip(), metadata)


def _looks_english(text: str) -> bool:
    sample = text[:1500]
    words = [word for word in sample.lower().split() if word.isalpha()]
    if sum(ord(c) > 0x24F and c.isalpha() for c in sample[:200]) > len(sample[:200]) / 3:
        return False
    # Tables of figures have few function words too, but they are not another language.
    is_prose = len(words) >= 25 and len(words) > 0.7 * len(sample.split())
    return not is_prose or sum(word in _COMMON_ENGLISH for word in words) >= 0.04 * len(words)


def _listed(names: list[str]) -> str:
    more = f" and {len(names) - _LISTED:,} more" if len(names) > _LISTED else ""
    return ", ".join(names[:_LISTED]) + more
