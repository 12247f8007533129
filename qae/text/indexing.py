"""Keeping a corpus's index up to date: only files that changed are read again."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from qae.errors import QaeError
from qae.files import cache_folder
from qae.progress import Progress, Report, silent
from qae.text.corpus import Corpus
from qae.text.decoding import bytes_read
from qae.text.sentences import sentence_spans
from qae.text.tokens import one_line
from qae_store.index import CorpusIndex


@dataclass(frozen=True)
class Indexed:
    index: CorpusIndex
    files: int
    documents: int
    sentences: int
    changed_files: int
    version: str
    """Changes whenever the indexed text does."""
    notes: tuple[str, ...]


def update_index(corpus: Corpus, report: Report = silent) -> Indexed:
    notes: list[str] = []
    files = {corpus.name_of(file): file for file in corpus.files(notes.append)}
    stamps = {name: stamp(file) for name, file in files.items()}
    path = cache_folder() / f"index-{_digest(corpus.path.resolve(), corpus.columns)}.db"
    with FileLock(path.with_suffix(".lock")):
        index = CorpusIndex(path)
        known = index.files()
        # A file that failed may have been cured without changing, by a permission or an installed extra.
        stale = [
            n
            for n in files
            if n not in known
            or known[n].stamp != stamps[n]
            or ("Cannot read" in known[n].notes and not known[n].documents)
        ]
        if stale or known.keys() - files.keys():
            with index.updating():
                for name in [*stale, *known.keys() - files.keys()]:
                    index.remove_file(name)
                _add(corpus, index, {name: (files[name], stamps[name]) for name in stale}, report)
    indexed = index.files()
    notes += [line for file in indexed.values() for line in file.notes.splitlines()]
    sentences = sum(file.sentences for file in indexed.values())
    if not sentences:
        raise QaeError(" ".join([f"{corpus.path} has no text.", *notes[:5]]))
    documents = sum(file.documents for file in indexed.values())
    return Indexed(index, len(files), documents, sentences, len(stale), _digest(stamps), tuple(notes))


def stamp(file: Path) -> str:
    status = file.stat()
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def _add(corpus: Corpus, index: CorpusIndex, files: dict[str, tuple[Path, str]], report: Report) -> None:
    total, done, documents = sum(file.stat().st_size for file, _ in files.values()), 0, 0

    def sentences(file: Path, notes: list[str]) -> Iterator[tuple[str, int, str]]:
        nonlocal documents
        for document in corpus.read(file, notes.append):
            for number, (start, end) in enumerate(sentence_spans(document.text)):
                yield document.id, number, one_line(document.text[start:end])
            if (documents := documents + 1) % 200 == 0:
                report(Progress("Indexing", done + bytes_read(file), total, f"{documents:,} documents"))

    for name, (file, file_stamp) in files.items():
        notes: list[str] = []
        index.add_file(name, file_stamp, sentences(file, notes), notes)
        done += file.stat().st_size
    if documents:
        report(Progress("Indexing", total, total, f"{documents:,} documents"))


def _digest(*values: object) -> str:
    return hashlib.sha256(repr(values).encode(errors="replace")).hexdigest()[:16]
