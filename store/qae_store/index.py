"""The corpus index: sentences under FTS5. It is a cache, and is rebuilt if it cannot be used."""

import json
import sqlite3
import threading
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice, product
from math import ceil, gcd
from pathlib import Path
from typing import Any

from qae_store.errors import explained

# Raise it when the schema, or how documents become sentences, changes.
_VERSION = 1
_SCHEMA = f"""
CREATE TABLE files (path TEXT PRIMARY KEY, stamp TEXT NOT NULL, notes TEXT NOT NULL,
                    documents INTEGER NOT NULL, first INTEGER NOT NULL, last INTEGER NOT NULL);
CREATE TABLE sentences (id INTEGER PRIMARY KEY AUTOINCREMENT, doc_id TEXT NOT NULL, number INTEGER NOT NULL,
                        text TEXT NOT NULL);
CREATE VIRTUAL TABLE search USING fts5(text, content=sentences, content_rowid=id, columnsize=0,
                                       tokenize='unicode61 remove_diacritics 2');
PRAGMA user_version = {_VERSION};
"""
_MAX_PHRASE_FORMS = 400
_STRETCHES = 24


@dataclass(frozen=True, slots=True)
class IndexedSentence:
    id: int
    doc_id: str
    number: int
    text: str


@dataclass(frozen=True)
class IndexedFile:
    stamp: str
    notes: str
    documents: int
    sentences: int


def _query(pattern: Sequence[Collection[str]]) -> str:
    """Any of the phrases made of one form of each word. Terms are quoted, so none is read as syntax."""
    phrases = islice(product(*map(sorted, pattern)), _MAX_PHRASE_FORMS)
    return " OR ".join('"' + " ".join(phrase).replace('"', '""') + '"' for phrase in phrases)


class CorpusIndex:
    """Any thread may use it: each has a connection of its own."""

    def __init__(self, path: Path) -> None:
        self.path, self._local = path, threading.local()
        try:
            current = self._connection.execute("PRAGMA user_version").fetchone()[0] == _VERSION
        except sqlite3.OperationalError:
            with explained(path):
                raise
        except sqlite3.DatabaseError:
            current = False
        if not current:
            self._local = threading.local()
            path.unlink(missing_ok=True)
            with explained(path):
                self._connection.executescript(f"BEGIN; {_SCHEMA} COMMIT;")

    @property
    def _connection(self) -> sqlite3.Connection:
        if not hasattr(self._local, "connection"):
            self._local.connection = sqlite3.connect(self.path, timeout=600, isolation_level=None)
        connection: sqlite3.Connection = self._local.connection
        return connection

    def _rows(self, sql: str, *values: Any) -> list[Any]:
        with explained(self.path):
            return self._connection.execute(sql, values).fetchall()

    def files(self) -> dict[str, IndexedFile]:
        rows = self._rows("SELECT path, stamp, notes, documents, last - first + 1 FROM files")
        return {path: IndexedFile(*rest) for path, *rest in rows}

    @contextmanager
    def updating(self) -> Iterator[None]:
        """One transaction round any number of `remove_file` and `add_file` calls."""
        self._rows("BEGIN IMMEDIATE")
        try:
            yield
            self._rows("COMMIT")
        finally:
            self._connection.rollback()

    def remove_file(self, path: str) -> None:
        for first, last in self._rows("DELETE FROM files WHERE path = ? RETURNING first, last", path):
            self._rows(
                "INSERT INTO search (search, rowid, text) "
                "SELECT 'delete', id, text FROM sentences WHERE id BETWEEN ? AND ?",
                first,
                last,
            )
            self._rows("DELETE FROM sentences WHERE id BETWEEN ? AND ?", first, last)

    def add_file(self, path: str, stamp: str, sentences: Iterable[tuple[str, int, str]], notes: list[str]) -> None:
        """Sentences are (document id, number in it, text). `notes` is read once they have run out."""
        newest = "SELECT coalesce(max(seq), 0) FROM sqlite_sequence"
        first = self._rows(newest)[0][0] + 1
        with explained(self.path):
            self._connection.executemany("INSERT INTO sentences (doc_id, number, text) VALUES (?, ?, ?)", sentences)
        self._rows("INSERT INTO search (rowid, text) SELECT id, text FROM sentences WHERE id >= ?", first)
        documents = self._rows("SELECT count(*) FROM sentences WHERE id >= ? AND number = 0", first)[0][0]
        values = path, stamp, "\n".join(notes), documents, first, self._rows(newest)[0][0]
        self._rows("INSERT INTO files VALUES (?, ?, ?, ?, ?, ?)", *values)

    def count(self, pattern: Sequence[Collection[str]], limit: int | None = None) -> int:
        """The sentences that hold the pattern. Counting up to a limit is quick however many there are."""
        if limit is None:
            return int(self._rows("SELECT count(*) FROM search WHERE search MATCH ?", _query(pattern))[0][0])
        return len(self._rows("SELECT rowid FROM search WHERE search MATCH ? LIMIT ?", _query(pattern), limit))

    def hits(self, pattern: Sequence[Collection[str]], limit: int, share: float = 1.0) -> list[IndexedSentence]:
        """A sample from all over the corpus, in an order that a higher limit only extends.

        Only a `share` of the corpus is searched, in evenly spaced stretches.
        """
        low, high = self._ends()
        step = max(high - low, 0) // (_STRETCHES if share < 1 else 1) + 1
        stretches = [[start, start + ceil(step * min(share, 1)) - 1] for start in range(low, high + 1, step)]
        rows = self._rows(
            "SELECT s.* FROM (SELECT search.rowid AS id, search.rowid * 2654435761 % 4294967296 AS place "
            "FROM json_each(?) stretch CROSS JOIN search WHERE search MATCH ? AND search.rowid "
            "BETWEEN json_extract(stretch.value, '$[0]') AND json_extract(stretch.value, '$[1]') "
            "ORDER BY place LIMIT ?) JOIN sentences s USING (id) ORDER BY place",
            json.dumps(stretches),
            _query(pattern),
            limit,
        )
        return [IndexedSentence(*row) for row in rows]

    def _ends(self) -> tuple[int, int]:
        low, high = self._rows("SELECT (SELECT min(id) FROM sentences), (SELECT max(id) FROM sentences)")[0]
        return (1, 0) if low is None else (low, high)

    def shuffled(self, seed: int) -> Iterator[IndexedSentence]:
        """Every sentence once, scattered, in an order that the seed fixes and that costs no memory."""
        low, high = self._ends()
        size = high - low + 1
        stride = int(size * ((seed + 1) * 0.6180339887 % 1)) + 1
        while size and gcd(stride, size) != 1:
            stride += 1
        for step in range(size):
            for row in self._rows("SELECT * FROM sentences WHERE id = ?", low + (seed * 7919 + step * stride) % size):
                yield IndexedSentence(*row)

    def find(self, text: str, terms: Sequence[str]) -> IndexedSentence | None:
        """The sentence with this text, looked up by some of its terms."""
        rows = self._rows(
            "SELECT s.* FROM search JOIN sentences s ON s.id = search.rowid "
            "WHERE search MATCH ? AND s.text = ? LIMIT 1",
            " AND ".join(_query([[term]]) for term in terms) or '""',
            text,
        )
        return IndexedSentence(*rows[0]) if rows else None

    def around(self, sentence: IndexedSentence, reach: int) -> list[IndexedSentence]:
        """A sentence with its neighbours in the same document."""
        rows = self._rows(
            "SELECT * FROM sentences WHERE id BETWEEN ? AND ? AND id - number = ?",
            sentence.id - reach,
            sentence.id + reach,
            sentence.id - sentence.number,
        )
        return [IndexedSentence(*row) for row in rows]


def has_fts5() -> bool:
    return bool(sqlite3.connect(":memory:").execute("SELECT sqlite_compileoption_used('ENABLE_FTS5')").fetchone()[0])
