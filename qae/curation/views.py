"""What the assistant tells the screen. Importing this loads no model."""

from dataclasses import dataclass, field
from typing import Any

from qae.curation.state import ArgumentLabel, Snippet


@dataclass(frozen=True)
class Candidate:
    """A snippet worth judging. `keyword` is empty if none of the type's keywords covers it."""

    snippet: Snippet
    score: float
    keyword: str = ""


@dataclass(frozen=True)
class TypeView:
    scores: dict[Snippet, float] = field(default_factory=dict)
    queue: list[Candidate] = field(default_factory=list)
    advice: str = ""


@dataclass(frozen=True)
class Cluster:
    """Event words that go together and that no type covers, commonest first."""

    keywords: tuple[str, ...]
    count: int


@dataclass(frozen=True)
class AuditQuestion:
    """A prediction to judge. `passed` are the sample's sentences before it that are not yet in the audit."""

    passed: tuple[Snippet, ...]
    type_id: int
    snippet: Snippet
    arguments: tuple[ArgumentLabel, ...]


@dataclass(frozen=True)
class AuditPlan:
    method: str
    questions: list[AuditQuestion]
    to_read: list[Snippet]
    measures: dict[str, Any]
