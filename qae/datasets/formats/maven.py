"""MAVEN: a document a record, triggers only, token offsets counted from the sentence."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from qae.datasets.alignment import Aligner
from qae.errors import QaeError
from qae.records import Event, Sentence


def read(record: dict[str, Any], name: str, aligner: Aligner) -> Iterator[Sentence]:
    if "events" not in record:
        raise QaeError("MAVEN's test file has no labels. Use its valid file as the test split")
    sentences = [tuple(sentence["tokens"]) for sentence in record["content"]]
    events = defaultdict(list)
    for event in record["events"]:
        for mention in event["mention"]:
            start, end = mention["offset"]
            trigger = aligner.words(sentences[mention["sent_id"]], start, end, mention.get("trigger_word"))
            events[mention["sent_id"]].append(Event(event["type"], trigger))
    doc_id = str(record.get("id", name))
    for n, words in enumerate(sentences):
        yield Sentence(f"{doc_id}_{n}", doc_id, words, tuple(events[n]))
