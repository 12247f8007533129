"""OneIE and TextEE: a sentence or window a record, token offsets, ends exclusive."""

from collections.abc import Iterator
from typing import Any

from qae.datasets.alignment import Aligner
from qae.records import Argument, Entity, Event, Sentence, Span


def read(record: dict[str, Any], name: str, aligner: Aligner) -> Iterator[Sentence]:
    words = tuple(record["tokens"])

    def span(item: dict[str, Any]) -> Span:
        return aligner.words(words, item["start"], item["end"], item.get("text"))

    mentions = record.get("entity_mentions", [])
    spans = {mention["id"]: span(mention) for mention in mentions}

    def argument(item: dict[str, Any]) -> Argument:
        cited = spans.get(item.get("entity_id"))
        return Argument(item["role"], cited or (span(item) if "start" in item else aligner.lost()))

    def event(item: dict[str, Any]) -> Event:
        # qae writes gold that lies outside the window apart, where other tools do not trip over it.
        outside = [Argument(a["role"], Span(a["start"], a["end"])) for a in item.get("outside_arguments", [])]
        trigger = item["trigger"]
        return Event(
            item["event_type"],
            span(trigger) if "text" in trigger else Span(trigger["start"], trigger["end"]),
            (*map(argument, item.get("arguments", [])), *outside),
            realis=item.get("realis", ""),
        )

    identifier = str(record.get("wnd_id") or record.get("sent_id") or name)
    yield Sentence(
        identifier,
        str(record.get("doc_id", identifier)),
        words,
        tuple(map(event, record["event_mentions"] + record.get("outside_events", []))),
        tuple(Entity(m["entity_type"], spans[m["id"]]) for m in mentions if m.get("entity_type")),
        record.get("complete", True),
    )
