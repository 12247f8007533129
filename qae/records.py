"""The records that every part of qae passes around. Spans here count words, end exclusive."""

import re
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

Words: TypeAlias = tuple[str, ...]

GENERIC_ROLES = ("Actor", "Place", "Time")


class Span(NamedTuple):
    start: int
    end: int

    @property
    def width(self) -> int:
        return self.end - self.start

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end

    def within(self, other: "Span") -> bool:
        return other.start <= self.start < self.end <= other.end

    def shifted(self, by: int) -> "Span":
        return Span(self.start + by, self.end + by)


@dataclass(frozen=True, slots=True)
class Argument:
    role: str
    span: Span
    score: float = 1.0


@dataclass(frozen=True, slots=True)
class Event:
    type: str
    trigger: Span
    arguments: tuple[Argument, ...] = ()
    score: float = 1.0
    realis: str = ""


@dataclass(frozen=True, slots=True)
class Entity:
    type: str
    span: Span


@dataclass(frozen=True, slots=True)
class Sentence:
    """An annotated sentence or window.

    Gold that no model can reach, such as an argument in another sentence, keeps a span outside the
    words: training passes over it, and scoring counts it against recall. `complete` is false where
    unlabelled words may be triggers too.
    """

    id: str
    doc_id: str
    words: Words
    events: tuple[Event, ...] = ()
    entities: tuple[Entity, ...] = ()
    complete: bool = True

    def holds(self, span: Span) -> bool:
        return span.within(Span(0, len(self.words)))

    def text(self, span: Span) -> str:
        return " ".join(self.words[span.start : span.end]) if self.holds(span) else ""


@dataclass(frozen=True, slots=True)
class EventType:
    """What is asked of a model. For annotated data, the keywords are the prototype triggers."""

    name: str
    description: str = ""
    keywords: tuple[str, ...] = ()
    roles: tuple[str, ...] = GENERIC_ROLES


def label_words(label: str) -> str:
    """A role or type label as plain words: `Treatment.Drug` gives "treatment drug"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", label)
    return " ".join(re.findall(r"[^\W_]+", spaced)).lower() or label


def type_words(name: str) -> str:
    """A type's name as words, without its ontology parent: `Justice:Arrest-Jail` gives "arrest jail"."""
    levels = [name] if " " in name else re.split(r"[:.]", name)
    levels = [level for level in levels if level.lower() not in ("", "unspecified", "n/a")] or [name]
    return label_words(" ".join(levels[1:] or levels))
