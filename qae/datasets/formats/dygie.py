"""DyGIE++ and its PHEE variant: token offsets counted from the document, ends inclusive."""

from collections.abc import Iterator
from typing import Any

from qae.datasets.alignment import Aligner
from qae.records import Argument, Entity, Event, Sentence, Span, Words


def read(record: dict[str, Any], name: str, aligner: Aligner) -> Iterator[Sentence]:
    doc_id = str(record.get("doc_key", name))
    offset = 0
    for n, words in enumerate(record["sentences"]):
        entities = record["ner"][n] if record.get("ner") else []
        yield _sentence(f"{doc_id}_{n}", doc_id, tuple(words), offset, record["events"][n], entities, aligner)
        offset += len(words)


def read_phee(record: dict[str, Any], name: str, aligner: Aligner) -> Iterator[Sentence]:
    identifier = str(record.get("id", name))
    doc_id = identifier.rpartition("_")[0] or identifier
    words, offset = tuple(record["sentence"]), record.get("s_start", 0)
    yield _sentence(identifier, doc_id, words, offset, record["event"], record.get("ner", []), aligner)


def _sentence(
    identifier: str,
    doc_id: str,
    words: Words,
    offset: int,
    events: list[list[list[Any]]],
    entities: list[list[Any]],
    aligner: Aligner,
) -> Sentence:
    def labelled(item: list[Any]) -> tuple[str, Span]:
        # A trigger is [index, type] or [first, last, type]; predictions carry scores after the label.
        first, last, label = (item[0], *item[:2]) if isinstance(item[1], str) else item[:3]
        return label, aligner.words(words, first - offset, last + 1 - offset)

    return Sentence(
        identifier,
        doc_id,
        words,
        tuple(Event(*labelled(e[0]), tuple(Argument(*labelled(a)) for a in e[1:])) for e in events),
        tuple(Entity(*labelled(entity)) for entity in entities),
    )
