"""What a report counts. An event is a mention with its wire copies taken as one."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import date, timedelta

from qae.datasets.roles import generic_role
from qae.errors import QaeError
from qae.extraction.dates import document_date, is_ambiguous
from qae.extraction.realis import ASSERTED
from qae.extraction.rows import EventRow
from qae.text.stopwords import is_content
from qae.text.tokens import one_line

_ARTICLES = ("the ", "a ", "an ")


@dataclass
class Tallies:
    mentions: Counter[str] = field(default_factory=Counter)
    by_realis: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    by_week: dict[str, Counter[date]] = field(default_factory=lambda: defaultdict(Counter))
    """Asserted events of each type, by the Monday of their week."""
    published: set[date] = field(default_factory=set)
    names: dict[str, Counter[str]] = field(default_factory=lambda: {"Actor": Counter(), "Place": Counter()})
    documents: set[str] = field(default_factory=set)
    models: Counter[str] = field(default_factory=Counter)
    _groups: set[tuple[str, str]] = field(default_factory=set)

    def add(self, row: EventRow) -> None:
        kind, group = row["type"], (row["type"], row["group_id"])
        self.mentions[kind] += 1
        self.documents.add(row["doc_id"])
        self.models[row["model"]] += 1
        if row["group_id"] and group in self._groups:
            return
        self._groups.add(group)
        realis = row["realis"].strip().lower() or ASSERTED
        self.by_realis[kind][realis] += 1
        if realis != ASSERTED:
            return
        if day := _day(row):
            self.by_week[kind][day - timedelta(days=day.weekday())] += 1
        if day := document_date(row["date"], None):
            self.published.add(day)
        for role, name in {(generic_role(a["role"]), _name(a["text"])) for a in row["arguments"]}:
            if role in self.names and any(map(is_content, name.split())):
                self.names[role][name] += 1

    def keep_covered_weeks(self) -> int:
        """One mention of an old event would stretch the charts over years. The asserted events that are left out."""
        if self.published:
            first, last = min(self.published) - timedelta(days=14), max(self.published)
            for kind, counts in self.by_week.items():
                self.by_week[kind] = Counter({week: n for week, n in counts.items() if first <= week <= last})
        asserted = sum(counts[ASSERTED] for counts in self.by_realis.values())
        return asserted - sum(counts.total() for counts in self.by_week.values())

    def top(self, role: str, count: int) -> list[tuple[str, int]]:
        """Spellings that differ only in case are one name, shown in its commonest."""
        spelling: dict[str, str] = {}
        merged: Counter[str] = Counter()
        for name, times in self.names[role].most_common():
            merged[spelling.setdefault(name.casefold(), name)] += times
        return merged.most_common(count)


def _day(row: EventRow) -> date | None:
    if written := next(filter(is_ambiguous, (row["event_date"], row["date"])), None):
        raise QaeError(
            f"The date {written} could be day or month first. A spreadsheet may have respelled it: "
            "format the date columns as 2024-03-05, or extract again."
        )
    # A month or year that is not the document's own says only that the event lies in some other week.
    return document_date(row["date"] if row["date"].startswith(row["event_date"]) else row["event_date"], None)


def _name(text: str) -> str:
    text = one_line(text)
    return text.partition(" ")[2] if text.lower().startswith(_ARTICLES) else text
