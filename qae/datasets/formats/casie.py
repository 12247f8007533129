"""CASIE: a document a file, character offsets into `content`, ends exclusive."""

from collections.abc import Iterator
from pathlib import PurePath
from typing import Any

from qae.datasets.alignment import Aligner, CharacterEvent, Mention
from qae.records import Sentence


def read(record: dict[str, Any], name: str, aligner: Aligner) -> Iterator[Sentence]:
    events = [
        CharacterEvent(
            _mention(event["subtype"], event["nugget"]),
            [_mention(argument["role"]["type"], argument) for argument in event.get("argument", [])],
            event.get("realis", ""),
        )
        for hopper in record["cyberevent"].get("hopper", [])
        for event in hopper["events"]
    ]
    yield from aligner.document(PurePath(record.get("sourcefile", name)).stem, record["content"], events)


def _mention(label: str, item: dict[str, Any]) -> Mention:
    return Mention(label, item["startOffset"], item["endOffset"], item["text"])
