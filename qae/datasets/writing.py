"""Writing annotated sentences as TextEE or brat."""

import json
import re
from collections.abc import Iterable, Sequence
from enum import StrEnum
from itertools import accumulate
from pathlib import Path
from typing import Any

from qae.errors import QaeError
from qae.files import replacing
from qae.records import Event, Sentence, Span


class Format(StrEnum):
    TEXTEE = "textee"
    BRAT = "brat"


def write(sentences: Sequence[Sentence], to: Format, out: Path) -> None:
    refuse_existing(out)
    (write_textee if to == Format.TEXTEE else write_brat)(sentences, out)


def refuse_existing(out: Path) -> None:
    if out.is_file() or (out.is_dir() and any(out.iterdir())):
        raise QaeError(f"{out} exists, and will not be replaced. Remove it, or choose another --out.")


def write_textee(sentences: Iterable[Sentence], out: Path) -> None:
    with replacing(out) as fresh, fresh.open("w", encoding="utf-8") as stream:
        stream.writelines(json.dumps(_textee(sentence)) + "\n" for sentence in sentences)


def _textee(sentence: Sentence) -> dict[str, Any]:
    def place(span: Span) -> dict[str, Any]:
        text = {"text": sentence.text(span)} if sentence.holds(span) else {}
        return text | {"start": span.start, "end": span.end}

    # Arguments cite entities, so one that is no entity gets an untyped mention.
    mentions = dict.fromkeys((a.span for e in sentence.events for a in e.arguments if sentence.holds(a.span)), "")
    mentions |= {entity.span: entity.type for entity in sentence.entities if sentence.holds(entity.span)}
    ids = {span: f"{sentence.id}-E{n}" for n, span in enumerate(sorted(mentions))}

    def event(n: int, item: Event) -> dict[str, Any]:
        inside = [{"entity_id": ids[a.span], "role": a.role, **place(a.span)} for a in item.arguments if a.span in ids]
        optional = {
            "outside_arguments": [{"role": a.role, **place(a.span)} for a in item.arguments if a.span not in ids],
            "realis": item.realis,
        }
        record = {
            "id": f"{sentence.id}-V{n}",
            "event_type": item.type,
            "trigger": place(item.trigger),
            "arguments": inside,
        }
        return record | {key: value for key, value in optional.items() if value}

    events = [event(n, item) for n, item in enumerate(sentence.events)]
    outside = [record for record in events if "text" not in record["trigger"]]
    return {
        "doc_id": sentence.doc_id,
        "wnd_id": sentence.id,
        "text": " ".join(sentence.words),
        "tokens": sentence.words,
        "lang": "en",
        "entity_mentions": [{"id": ids[span], "entity_type": mentions[span], **place(span)} for span in ids],
        "event_mentions": [record for record in events if "text" in record["trigger"]],
        **({"outside_events": outside} if outside else {}),
        **({} if sentence.complete else {"complete": False}),
    }


def write_brat(sentences: Iterable[Sentence], out: Path) -> None:
    """A .txt and an .ann for each document. brat's labels have no spaces, so those become underscores."""
    documents: dict[str, list[Sentence]] = {}
    for sentence in sentences:
        documents.setdefault(sentence.doc_id, []).append(sentence)
    with replacing(out) as folder:
        folder.mkdir()
        for number, (doc_id, some) in enumerate(documents.items()):
            name = re.sub(r"[^\w.-]+", "_", doc_id).lstrip(".")[:100] or "document"
            name += f"-{number}" * (folder / f"{name}.txt").exists()
            text, annotations = _brat(some)
            (folder / f"{name}.txt").write_bytes(text.encode())
            (folder / f"{name}.ann").write_bytes(annotations.encode())


def _brat(sentences: Sequence[Sentence]) -> tuple[str, str]:
    text = "".join(" ".join(sentence.words) + "\n\n" for sentence in sentences)
    words: list[tuple[int, int]] = []
    offset = 0
    for sentence in sentences:
        ends = accumulate((len(word) + 1 for word in sentence.words), initial=offset)
        words += [(start, start + len(word)) for start, word in zip(ends, sentence.words, strict=False)]
        offset += len(" ".join(sentence.words)) + 2
    mentions: dict[tuple[str, Span], str] = {}
    events: list[str] = []

    def mention(label: str, span: Span) -> str:
        return mentions.setdefault((_label(label), span), f"T{len(mentions) + 1}")

    whole = Span(0, len(words))
    for first, sentence in zip(accumulate((len(s.words) for s in sentences), initial=0), sentences, strict=False):
        cited = {e.span: mention(e.type, e.span.shifted(first)) for e in sentence.entities if sentence.holds(e.span)}
        for event in (event for event in sentence.events if event.trigger.shifted(first).within(whole)):
            parts, roles = [f"{_label(event.type)}:{mention(event.type, event.trigger.shifted(first))}"], []
            for argument in (a for a in event.arguments if a.span.shifted(first).within(whole)):
                roles.append(_label(argument.role))
                repeat = roles.count(roles[-1]) if roles.count(roles[-1]) > 1 else ""
                parts.append(
                    f"{roles[-1]}{repeat}:{cited.get(argument.span) or mention('Span', argument.span.shifted(first))}"
                )
            events.append(f"E{len(events) + 1}\t{' '.join(parts)}\n")
    lines = []
    for (label, span), key in mentions.items():
        start, end = words[span.start][0], words[span.end - 1][1]
        lines.append(f"{key}\t{label} {start} {end}\t{text[start:end].replace(chr(10), ' ')}\n")
    return text, "".join(lines + events)


def _label(label: str) -> str:
    return re.sub(r"\s+", "_", label)
