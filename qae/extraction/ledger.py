"""The record of which documents an output covers: what finds wire copies, and what a later run skips."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from qae.extraction.stories import SKETCH_SIZE, first_copies, sketch
from qae.files import replacing
from qae.text.corpus import Document

_ENTRY = np.dtype([("id", np.uint64), ("content", np.uint64), ("day", np.int32), ("sketch", np.uint16, SKETCH_SIZE)])


def digest(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest())


def content_digest(document: Document) -> int:
    return digest(f"{document.id}\0{document.metadata}\0{document.text}")


@dataclass(frozen=True)
class Ledger:
    """A hundred bytes a document. `made_with` names the model and options."""

    entries: NDArray[Any]
    made_with: str = ""
    types: tuple[str, ...] = ()

    @classmethod
    def of(cls, documents: Sequence[tuple[Document, date | None]]) -> Self:
        entries = [
            (digest(d.id), content_digest(d), day.toordinal() if day else 0, sketch(d.text)) for d, day in documents
        ]
        return cls(np.array(entries, dtype=_ENTRY))

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path) as saved:
            return cls(saved["entries"], str(saved["made_with"]), tuple(saved["types"].tolist()))

    def save(self, path: Path) -> None:
        with replacing(path) as fresh, fresh.open("wb") as stream:
            np.savez(stream, entries=self.entries, made_with=self.made_with, types=np.array(self.types, dtype=str))

    @cached_property
    def _places(self) -> dict[int, int]:
        return {key: n for n, key in enumerate(self.entries["id"].tolist())}

    def has_other_text_for(self, document: Document) -> bool:
        """Whether its id is taken by a document too unlike it to be an earlier draft."""
        at = self._places.get(digest(document.id))
        return at is not None and not (self.entries["sketch"][at] == sketch(document.text)).any()

    def stories(self) -> dict[int, int]:
        """For each document that has copies, by the digest of its id, a number that its copies share."""
        firsts = first_copies(self.entries["sketch"], self.entries["day"].astype(np.int64))
        return {int(self.entries["id"][n]): first for n, first in firsts.items()}
