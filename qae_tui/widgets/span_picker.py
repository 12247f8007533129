"""A sentence in which a run of words is selected by keyboard."""

from collections.abc import Sequence

from textual.content import Content
from textual.widgets import Static

from qae.curation.state import ArgumentLabel, Snippet
from qae.records import Span
from qae_tui import drawing

_MAX_SHOWN = 520


class SpanPicker(Static):
    def __init__(self) -> None:
        super().__init__(classes="box -active")
        self.selected: Snippet | None = None

    def select(self, snippet: Snippet | None) -> None:
        """A snippet with no trigger gets its first word."""
        self.selected = snippet.at(Span(0, 1)) if snippet and snippet.start == snippet.end else snippet

    def step(self, by: int) -> None:
        """A selection of several words first shrinks to the one at that end."""
        if self.selected:
            span = self.selected.span
            at = span.start + by if span.width == 1 else span.start if by < 0 else span.end - 1
            at = max(0, min(at, len(self.selected.words) - 1))
            self.selected = self.selected.at(Span(at, at + 1))

    def extend(self, by: int) -> None:
        if self.selected:
            start, end = self.selected.span
            span = Span(max(0, start + min(by, 0)), min(len(self.selected.words), end + max(by, 0)))
            self.selected = self.selected.at(span)

    def show(
        self, triggers: Sequence[tuple[Snippet, str]] = (), arguments: Sequence[ArgumentLabel] = (), empty: str = ""
    ) -> None:
        if self.selected is None:
            self.update(Content(empty))
            return
        part, moved = drawing.around(self.selected, _MAX_SHOWN)
        marks = [(Snippet(part.text, t.start - moved, t.end - moved), name) for t, name in triggers]
        labels = [a._replace(start=a.start - moved, end=a.end - moved) for a in arguments]
        self.update(
            drawing.sentence(
                part.text,
                [mark for mark in marks if 0 <= mark[0].start < mark[0].end <= len(part.text)],
                [label for label in labels if 0 <= label.start < label.end <= len(part.text)],
                part,
            )
        )
