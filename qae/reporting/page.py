"""`qae report`: one HTML page that needs no network and runs nothing from the corpus."""

import base64
import hashlib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader

from qae.curation.audit import measure
from qae.curation.state import Curation
from qae.curation.workbench import Workbench
from qae.errors import QaeError
from qae.evaluation.intervals import described
from qae.extraction.ledger import Ledger, digest
from qae.extraction.output import read_rows
from qae.extraction.rows import EventRow, SpanRow
from qae.files import is_own_output, ledger_path, replacing
from qae.progress import Report, silent
from qae.records import Argument, Event, Span
from qae.reporting.tallies import Tallies
from qae.text.tokens import one_line, tokenize, without_controls

# Browsers stall on more. The charts count every row.
MAX_TABLE_ROWS = 50_000


@dataclass(frozen=True)
class _Line:
    row: EventRow
    before: str
    trigger: str
    after: str


def write_report(events: Path, out: Path, title: str, types: Path | None, report: Report = silent) -> int:
    """The number of mentions."""
    _check(out)
    curation = Workbench.open(types).state if types else Curation()
    tallies, audited = Tallies(), []
    lines: list[_Line] = []
    for row in read_rows(events):
        tallies.add(row)
        if len(lines) < MAX_TABLE_ROWS:
            start, end = _in_sentence(row, row["trigger"])
            text = without_controls(row["sentence"])
            lines.append(_Line(row, text[:start], text[start:end], text[end:]))
        if one_line(row["sentence"]) in curation.audit_texts:
            audited.append(row)
    left_out = tallies.keep_covered_weeks()
    accuracy = _accuracy(curation, audited, tallies.mentions, events)
    if accuracy:
        report(f"The accuracy figures are from the audit in {types}.")
    environment = Environment(
        loader=PackageLoader("qae", "reporting"), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"line": lambda value: one_line(str(value)), "n": "{:,}".format}
    script = Path(__file__).with_name("page.js").read_text(encoding="utf-8")
    page = environment.get_template("page.html").stream(
        title=title,
        source=events.name,
        tallies=tallies,
        left_out=left_out,
        weeks=sorted({week for counts in tallies.by_week.values() for week in counts}),
        accuracy=accuracy,
        lines=lines,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    with replacing(out) as fresh:
        page.dump(str(fresh), encoding="utf-8", errors="replace")
    return tallies.mentions.total()


def _check(out: Path) -> None:
    if out.suffix.lower() not in (".html", ".htm"):
        raise QaeError(f"A report is an HTML page. End {out} in .html.")
    if out.is_dir() or (out.is_file() and out.stat().st_size and not is_own_output(out)):
        raise QaeError(f"{out} exists and is not a qae report, so it will not be replaced.")


def _in_sentence(row: EventRow, span: SpanRow) -> tuple[int, int]:
    return span["start"] - row["sentence_start"], span["end"] - row["sentence_start"]


def _accuracy(curation: Curation, rows: list[EventRow], names: Iterable[str], events: Path) -> dict[str, str]:
    """The audit's verdicts on this file's own rows, whichever model and options made them."""
    predicted: dict[str, dict[tuple[str, Span], Event]] = defaultdict(dict)
    for row in rows:
        covering = tokenize(row["sentence"]).covering
        found = tuple(Argument(a["role"], covering(*_in_sentence(row, a))) for a in row["arguments"])
        event = Event(row["type"], covering(*_in_sentence(row, row["trigger"])), found)
        predicted[one_line(row["sentence"])][event.type, event.trigger] = event
    audit = curation.audit
    if ledger_path(events).is_file():
        # A sentence from a document that was never read would count as a miss.
        ledger = Ledger.load(ledger_path(events))
        covered, names = set(ledger.entries["id"].tolist()), ledger.types
        audit = tuple(item for item in audit if digest(item.sentence.doc_id) in covered)
    ids = {curated.name: curated.id for curated in curation.types if curated.name in set(names)}
    measures: dict[str, Any] = measure(audit, [list(predicted[i.sentence.text].values()) for i in audit], ids)
    if not measures["trigger_precision"]["of"]:
        return {}
    return {name.replace("_", " ").capitalize(): described(value) for name, value in measures.items()}
