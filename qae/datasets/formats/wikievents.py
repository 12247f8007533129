"""WikiEvents: a document a record, token offsets counted from the document, ends exclusive."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from qae.datasets.alignment import Aligner
from qae.datasets.formats import oneie
from qae.records import Entity, Sentence, Span


def read(record: dict[str, Any], name: str, aligner: Aligner) -> Iterator[Sentence]:
    (whole,) = oneie.read(record, name, aligner)
    start = 0
    for n, (tokens, _) in enumerate(record["sentences"]):
        bounds = Span(start, start + len(tokens))
        events = tuple(
            replace(
                event,
                trigger=event.trigger.shifted(-start),
                arguments=tuple(replace(a, span=a.span.shifted(-start)) for a in event.arguments),
            )
            for event in whole.events
            if start <= max(event.trigger.start, 0) < bounds.end
        )
        entities = tuple(Entity(e.type, e.span.shifted(-start)) for e in whole.entities if e.span.within(bounds))
        yield Sentence(f"{whole.doc_id}_{n}", whole.doc_id, whole.words[start : bounds.end], events, entities)
        start = bounds.end
