"""Checking annotated spans against their text, and turning character offsets into sentences."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from qae.records import Argument, Entity, Event, Sentence, Span, Words
from qae.text.sentences import sentence_spans
from qae.text.tokens import tokenize

# How far from its stated offset a span's text is looked for.
_NEAR_WORDS = 5
_NEAR_CHARACTERS = 50


class Mention(NamedTuple):
    """A span in characters, with its type or role and the text that the file says it holds."""

    label: str
    start: int
    end: int
    text: str


class CharacterEvent(NamedTuple):
    trigger: Mention
    arguments: list[Mention]
    realis: str = ""


def _squeezed(text: str) -> str:
    return "".join(text.split()).lower()


@dataclass
class Aligner:
    """Counts the spans that had to be moved (`repaired`) and those that were not found (`dropped`)."""

    repaired: int = 0
    dropped: int = 0

    def lost(self) -> Span:
        """A span of its own outside any sentence, so that dropped gold still counts against recall."""
        self.dropped += 1
        return Span(-1_000_000 - self.dropped, -999_999 - self.dropped)

    def words(self, words: Words, start: int, end: int, text: str | None = None) -> Span:
        whole = Span(0, len(words))
        for shift in sorted(range(-_NEAR_WORDS, _NEAR_WORDS + 1), key=abs) if text else [0]:
            for span in (Span(start + shift, end + shift), Span(start + shift, end + shift + 1)):
                held = "".join(words[span.start : span.end])
                if span.within(whole) and (_squeezed(held) == _squeezed(text) if text else span.end == end):
                    self.repaired += span != (start, end)
                    return span
        return self.lost()

    def document(
        self, doc_id: str, text: str, events: Iterable[CharacterEvent], entities: Iterable[Mention] = ()
    ) -> list[Sentence]:
        """Split a document into sentences, each with the events whose triggers start in it."""
        tokens = tokenize(text)
        bounds = [tokens.covering(start, end) for start, end in sentence_spans(text)] or [Span(0, 0)]
        firsts = [bound.start for bound in bounds]

        def place(mention: Mention) -> Span:
            found = _find(text, mention)
            if found is None or (span := tokens.covering(*found)).width < 1:
                return self.lost()
            self.repaired += tokens.characters(span) != (mention.start, mention.end)
            return span

        def home(span: Span) -> int:
            return max(bisect_right(firsts, span.start) - 1, 0)

        events_in, entities_in = defaultdict(list), defaultdict(list)
        for event in events:
            trigger = place(event.trigger)
            back = -firsts[home(trigger)]
            arguments = tuple(Argument(a.label, place(a).shifted(back)) for a in event.arguments)
            events_in[home(trigger)].append(
                Event(event.trigger.label, trigger.shifted(back), arguments, realis=event.realis)
            )
        for entity in entities:
            span = place(entity)
            if span.within(bounds[home(span)]):
                entities_in[home(span)].append(Entity(entity.label, span.shifted(-firsts[home(span)])))
        return [
            Sentence(f"{doc_id}_{n}", doc_id, tokens.words[a:b], tuple(events_in[n]), tuple(entities_in[n]))
            for n, (a, b) in enumerate(bounds)
        ]


def _find(text: str, mention: Mention) -> tuple[int, int] | None:
    wanted = mention.text.strip()
    for shift in sorted(range(-_NEAR_CHARACTERS, _NEAR_CHARACTERS + 1), key=abs):
        start = mention.start + shift
        if start >= 0 and wanted and text.startswith(wanted, start):
            return start, start + len(wanted)
        if shift == 0 and _squeezed(text[start : mention.end]) == _squeezed(wanted):
            return start, mention.end
    return None
