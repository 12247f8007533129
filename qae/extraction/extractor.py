"""An extractor: a way to find triggers, with an argument model behind it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import TYPE_CHECKING, TypeAlias

from qae.curation.state import Curation, Judgement
from qae.extraction.rows import EventRow, Located, event_rows, locate
from qae.extraction.stories import Groups
from qae.records import Event, EventType, Words
from qae.text.corpus import Document

if TYPE_CHECKING:
    from qae.models.model import EventModel

Detect: TypeAlias = Callable[[Sequence[Words]], list[list[Event]]]


@dataclass(frozen=True)
class Extractor:
    """`qae.load` makes one."""

    method: str
    name: str
    """The model's folder or kind, and a digest of what it was made from."""
    types: Sequence[EventType]
    detect: Detect
    model: "EventModel | None" = None
    """Its argument part is used, if it has one."""
    judged: Mapping[Words, list[tuple[str, Judgement]]] = field(default_factory=dict)

    def extract(self, texts: str | Iterable[str], written_on: date | None = None) -> list[EventRow]:
        """The events in one text or many. A row's `doc_id` is its text's position, from "0"."""
        documents = [Document(str(n), text) for n, text in enumerate([texts] if isinstance(texts, str) else texts)]
        groups = Groups()
        rows = self.rows([sentence for document in documents for sentence in locate(document, written_on)])
        return [{**row, "group_id": groups.id_of(row)} for row in rows]

    def rows(self, sentences: Sequence[Located]) -> list[EventRow]:
        distinct = list(dict.fromkeys(sentence.tokens.words for sentence in sentences))
        found = dict(zip(distinct, self.events(distinct), strict=True))
        return list(event_rows(sentences, (found[s.tokens.words] for s in sentences), self.method, self.name))

    def events(self, sentences: Sequence[Words]) -> list[list[Event]]:
        """What the user has judged stands, whatever the model says."""
        events = [self._as_judged(words, found) for words, found in zip(sentences, self.detect(sentences), strict=True)]
        if self.model is None:
            return events
        attached = self.model.attach(sentences, events, self.types)
        return [self._as_labelled(words, found) for words, found in zip(sentences, attached, strict=True)]

    def _as_judged(self, words: Words, events: list[Event]) -> list[Event]:
        for name, judgement in self.judged.get(words, ()):
            span = judgement.snippet.span
            events = [event for event in events if event.type != name or not event.trigger.overlaps(span)]
            if judgement.accepted:
                events = sorted([*events, Event(name, span)], key=lambda event: event.trigger)
        return events

    def _as_labelled(self, words: Words, events: list[Event]) -> list[Event]:
        for name, judgement in self.judged.get(words, ()):
            if judgement.arguments is not None:
                own = (name, judgement.snippet.span)
                events = [
                    replace(e, arguments=judgement.labelled()) if (e.type, e.trigger) == own else e for e in events
                ]
        return events


def judged_sentences(curation: Curation, names: set[str]) -> dict[Words, list[tuple[str, Judgement]]]:
    found: dict[Words, list[tuple[str, Judgement]]] = {}
    for curated in curation.types:
        for judgement in curated.judgements if curated.name in names else ():
            found.setdefault(judgement.snippet.words, []).append((curated.name, judgement))
    return found
