"""RAMS: a passage a record, with one labelled event; token offsets, ends inclusive."""

import re
from collections.abc import Iterator
from typing import Any

from qae.datasets.alignment import Aligner
from qae.records import Argument, Event, Sentence


def read(record: dict[str, Any], name: str, aligner: Aligner) -> Iterator[Sentence]:
    words = tuple(word for sentence in record["sentences"] for word in sentence)
    events = tuple(
        Event(
            labels[0][0],
            aligner.words(words, first, last + 1),
            tuple(
                Argument(re.sub(r"^evt\d+arg\d+", "", role), aligner.words(words, span[0], span[1] + 1))
                for trigger, span, role in record.get("gold_evt_links", [])
                if trigger == [first, last]
            ),
        )
        for first, last, labels in record["evt_triggers"]
    )
    key = str(record.get("doc_key", name))
    yield Sentence(key, key, words, events, complete=False)
