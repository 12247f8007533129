"""brat standoff: an .ann file beside its .txt, character offsets, ends exclusive."""

import re
from pathlib import Path

from qae.datasets.alignment import Aligner, CharacterEvent, Mention
from qae.errors import QaeError
from qae.records import Sentence
from qae.text.decoding import read_text


def read(path: Path, aligner: Aligner) -> list[Sentence]:
    source = path.with_suffix(".txt")
    if not source.is_file():
        raise QaeError(f"its text, {source.name}, is missing")
    text = read_text(source)
    rows = [line.split("\t") for line in re.split(r"\r?\n", read_text(path)) if line.strip()]
    mentions = {row[0]: _mention(row, text) for row in rows if row[0].startswith("T")}
    links = {row[0]: [p.rpartition(":")[::2] for p in row[1].split()] for row in rows if row[0].startswith("E")}
    triggers = {key: parts[0][1] for key, parts in links.items()}

    def cited(role: str, key: str) -> Mention:
        # An argument that is itself an event stands at that event's trigger.
        mention = mentions.get(triggers.get(key, key), Mention("", -1, -1, "?"))
        return mention._replace(label=role)

    events = [
        CharacterEvent(cited(*parts[0]), [cited(role.rstrip("0123456789"), key) for role, key in parts[1:]])
        for parts in links.values()
    ]
    used = set(triggers.values())
    return aligner.document(path.stem, text, events, [m for key, m in mentions.items() if key not in used])


def _mention(row: list[str], text: str) -> Mention:
    label, _, ranges = row[1].partition(" ")
    offsets = [int(number) for number in re.split("[ ;]", ranges)]
    start, end = min(offsets), max(offsets)
    # A discontinuous span is read as the stretch that covers it.
    return Mention(label, start, end, row[2] if len(offsets) == 2 else text[start:end])
