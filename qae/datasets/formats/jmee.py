"""JMEE, as M2E2 uses it: a sentence a record, token offsets, ends exclusive."""

from collections.abc import Iterator
from typing import Any

from qae.datasets.alignment import Aligner
from qae.records import Argument, Entity, Event, Sentence, Span


def read(record: dict[str, Any], name: str, aligner: Aligner) -> Iterator[Sentence]:
    words = tuple(record["words"])

    def span(item: dict[str, Any]) -> Span:
        return aligner.words(words, item["start"], item["end"], item.get("text"))

    events = tuple(
        Event(e["event_type"], span(e["trigger"]), tuple(Argument(a["role"], span(a)) for a in e["arguments"]))
        for e in record["golden-event-mentions"]
    )
    entities = tuple(Entity(e["entity-type"], span(e)) for e in record.get("golden-entity-mentions", []))
    identifier = str(record.get("sentence_id", name))
    yield Sentence(identifier, identifier.rpartition("_")[0] or identifier, words, events, entities)
