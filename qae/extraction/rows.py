"""Events as the rows that users get: offsets in the document's text, realis and dates."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from typing import NotRequired, TypedDict, cast

from qae.extraction.dates import resolve
from qae.extraction.realis import ASSERTED, looks_ahead, realis
from qae.records import Event, Span, label_words
from qae.text.corpus import Document
from qae.text.sentences import sentence_spans
from qae.text.tokens import Tokens, tokenize


class SpanRow(TypedDict):
    """Offsets count code points in the document's text, end exclusive."""

    text: str
    start: int
    end: int


class ArgumentRow(SpanRow):
    role: str
    score: float
    date: NotRequired[str]


class EventRow(TypedDict):
    """One event mention. docs/formats.md describes each field."""

    doc_id: str
    type: str
    score: float
    sentence_start: int
    sentence: str
    trigger: SpanRow
    arguments: list[ArgumentRow]
    realis: str
    date: str
    event_date: str
    group_id: str
    method: str
    model: str
    metadata: dict[str, object]


@dataclass(frozen=True, slots=True)
class Located:
    """A sentence in its document."""

    document: Document
    written_on: date | None
    start: int
    text: str
    tokens: Tokens

    def span_row(self, span: Span) -> SpanRow:
        start, end = self.tokens.characters(span)
        return {"text": self.text[start:end], "start": self.start + start, "end": self.start + end}


def locate(document: Document, written_on: date | None) -> Iterator[Located]:
    for start, end in sentence_spans(document.text):
        text = document.text[start:end]
        yield Located(document, written_on, start, text, tokenize(text))


def event_rows(
    sentences: Iterable[Located], events: Iterable[Sequence[Event]], method: str, model: str
) -> Iterator[EventRow]:
    for sentence, found in zip(sentences, events, strict=True):
        for event in found:
            words = sentence.tokens.words
            status, future = realis(words, event.trigger), looks_ahead(words, event.trigger)
            arguments: list[ArgumentRow] = []
            for argument in event.arguments:
                row = cast(ArgumentRow, {"role": argument.role, **sentence.span_row(argument.span)})
                row["score"] = round(argument.score, 3)
                if label_words(argument.role).split()[0] in ("time", "date", "when"):
                    # "Threatened to strike on Tuesday" may date the threat or the strike.
                    sure = status == ASSERTED or future
                    row["date"] = resolve(row["text"], sentence.written_on if sure else None, future)
                arguments.append(row)
            dates = {day for row in arguments if (day := row.get("date"))}
            yield {
                "doc_id": sentence.document.id,
                "type": event.type,
                "score": round(event.score, 3),
                "sentence_start": sentence.start,
                "sentence": sentence.text,
                "trigger": sentence.span_row(event.trigger),
                "arguments": arguments,
                "realis": status,
                "date": sentence.written_on.isoformat() if sentence.written_on else "",
                "event_date": dates.pop() if len(dates) == 1 else "",
                "group_id": "",
                "method": method,
                "model": model,
                "metadata": sentence.document.metadata,
            }
