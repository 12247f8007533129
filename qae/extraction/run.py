"""`qae extract`: a corpus to a file of events, in chunks that survive a kill and share out among processes."""

import json
import shutil
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field
from datetime import date
from itertools import chain
from pathlib import Path

import numpy as np
from filelock import FileLock, Timeout

from qae.errors import QaeError
from qae.extraction.dates import DateOrder, document_date, is_ambiguous
from qae.extraction.extractor import Extractor
from qae.extraction.ledger import Ledger, content_digest, digest
from qae.extraction.output import check_output, json_line, read_rows, write_rows
from qae.extraction.rows import EventRow, Located, locate
from qae.extraction.stories import Groups
from qae.files import ledger_path, replacing
from qae.processes import Processes
from qae.progress import Progress, Report, silent
from qae.text.corpus import Corpus, Document
from qae.text.indexing import stamp

# A few seconds of a CPU's work: enough sentences to batch well by length, and little to lose in a kill.
CHUNK_CHARACTERS = 400_000


@dataclass(frozen=True, kw_only=True)
class Job:
    corpus: Corpus
    out: Path
    settings: str = ""
    """The options that change the rows, apart from the extractor's name."""
    date_order: DateOrder | None = None
    new_only: bool = False


@dataclass
class Summary:
    documents: int = 0
    skipped_documents: int = 0
    """Those that an earlier run had done."""
    by_type: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class _Chunk:
    path: Path
    documents: list[tuple[Document, date | None]]
    sentences: list[Located]
    progress: Progress


def extract_corpus(
    job: Job, extractor: Extractor, report: Report = silent, processes: Processes | None = None
) -> Summary:
    """`job.out` appears only when it is whole. Until then, finished chunks wait in a folder beside it."""
    check_output(job.out)
    processes, summary = processes or Processes(), Summary()
    out = job.out.resolve()
    parts = out.with_name(out.name + ".partial")
    files = [file for file in job.corpus.files(summary.notes.append) if file.resolve() != out]
    made_with = json.dumps([extractor.name, job.settings, job.date_order])
    earlier = _earlier(job, ledger_path(out), made_with)
    identity = json.dumps(
        [made_with, len(earlier.entries), str(job.corpus.columns), [[str(f.resolve()), stamp(f)] for f in files]]
    )
    with ExitStack() as stack:
        if processes.is_main:
            _claim(parts, identity, stack, report)
        processes.wait()
        chunks = _chunks(job, files, parts, earlier, processes, summary)
        # The next chunk is read and split while the model works on this one.
        with ThreadPoolExecutor(1) as reader:
            coming = reader.submit(next, chunks, None)
            while chunk := coming.result():
                coming = reader.submit(next, chunks, None)
                rows = extractor.rows(chunk.sentences)
                Ledger.of(chunk.documents).save(chunk.path.with_suffix(".npz"))
                with replacing(chunk.path) as fresh:
                    fresh.write_text("".join(map(json_line, rows)), encoding="utf-8")
                report(chunk.progress)
        processes.wait()
        if not summary.documents:
            shutil.rmtree(parts, ignore_errors=True)
            raise QaeError(" ".join([f"{job.corpus.path} has no text.", *summary.notes[:5]]))
        if processes.is_main:
            ledger = _assemble(job.out, parts, earlier, extractor, summary)
            Ledger(ledger.entries, made_with, tuple(summary.by_type)).save(ledger_path(out))
    if processes.is_main:
        shutil.rmtree(parts, ignore_errors=True)
    return summary


def _earlier(job: Job, path: Path, made_with: str) -> Ledger:
    if not (job.new_only and job.out.exists()):
        return Ledger.of([])
    if not path.exists():
        raise QaeError(f"--new-only needs {path.name}, which lists the documents in {job.out}. Run without it.")
    if (ledger := Ledger.load(path)).made_with != made_with:
        raise QaeError(f"{job.out} was made with another model or options, so rows would be mixed. Drop --new-only.")
    return ledger


def _claim(parts: Path, identity: str, stack: ExitStack, report: Report) -> None:
    parts.mkdir(parents=True, exist_ok=True)
    try:
        stack.enter_context(FileLock(parts / ".lock").acquire(timeout=0))
    except Timeout as error:
        raise QaeError(f"Another run is writing {parts.stem}. Wait for it, or choose another --out.") from error
    marker, done = parts / ".run", list(parts.glob("*.rows"))
    if marker.exists() and marker.read_text() == identity:
        report(f"Going on from an unfinished run, which had done {len(done):,} chunks.")
        return
    if done:
        report("Starting afresh: the corpus, model or options have changed since the unfinished run.")
    for path in done:
        path.unlink()
    marker.write_text(identity)


def _chunks(
    job: Job, files: list[Path], parts: Path, earlier: Ledger, processes: Processes, summary: Summary
) -> Iterator[_Chunk]:
    """This process's chunks that are still to do. Every run and process cuts the corpus alike."""
    known = set(earlier.entries["content"].tolist())
    waiting: list[Document] = []
    size = number = 0
    unread: dict[bool, str] = {}
    for item in chain(job.corpus.documents(files, summary.notes.append), [None]):
        if item is not None:
            document, done, total = item
            summary.documents += 1
            if known and content_digest(document) in known:
                summary.skipped_documents += 1
                continue
            if earlier.has_other_text_for(document):
                raise QaeError(
                    f"{job.out} already has a different document with the id {document.id}, whose rows would be "
                    "lost. Give the new files or ids names of their own, or drop --new-only."
                )
            if document.date and not document_date(document.date, job.date_order):
                unread[is_ambiguous(document.date)] = document.date[:40]
            waiting.append(document)
            size += len(document.text)
        if waiting and (item is None or size >= CHUNK_CHARACTERS):
            path = parts / f"{number:07}.rows"
            if number % processes.count == processes.rank and not path.exists():
                dated = [(d, document_date(d.date, job.date_order)) for d in waiting]
                progress = Progress("Extracting", done if item else total, total, f"{summary.documents:,} documents")
                yield _Chunk(path, dated, [s for pair in dated for s in locate(*pair)], progress)
            waiting, size, number = [], 0, number + 1
    for ambiguous, example in unread.items():
        cause = "could be day or month first (say which with --date-order)" if ambiguous else "are not whole dates"
        summary.notes.append(f"Dates such as {example} {cause}, so they were left empty.")


def _assemble(out: Path, parts: Path, earlier: Ledger, extractor: Extractor, summary: Summary) -> Ledger:
    paths = sorted(parts.glob("*.rows"))
    fresh = np.concatenate([Ledger.of([]).entries, *(Ledger.load(p.with_suffix(".npz")).entries for p in paths)])
    # An edited document's new rows replace its old ones.
    kept = earlier.entries[~np.isin(earlier.entries["id"], fresh["id"])]
    kept_ids = set(kept["id"].tolist())
    ledger = Ledger(np.concatenate([kept, fresh]))
    stories = ledger.stories()

    def rows() -> Iterator[EventRow]:
        summary.by_type = Counter({event_type.name: 0 for event_type in extractor.types})
        groups = Groups(lambda doc_id: stories.get(digest(doc_id)))
        old = (row for row in read_rows(out) if digest(row["doc_id"]) in kept_ids) if kept_ids else ()
        new = (json.loads(line) for path in paths for line in path.read_bytes().splitlines())
        for row in chain(old, new):
            summary.by_type[row["type"]] += 1
            yield {**row, "group_id": groups.id_of(row)}

    roles = dict.fromkeys(role for event_type in extractor.types for role in event_type.roles)
    write_rows(out, rows, roles if extractor.model else ())
    return ledger
