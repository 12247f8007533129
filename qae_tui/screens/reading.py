"""A snippet's article, sentence by sentence, where any words can be marked as a trigger."""

from functools import partial
from typing import ClassVar

from textual.binding import BindingType

from qae.curation.state import Snippet
from qae_tui.drawing import QUIET, plain
from qae_tui.keys import bindings
from qae_tui.screens.task import SentenceScreen
from qae_tui.session import Session


class ReadingScreen(SentenceScreen):
    GROUP = "Reading"
    BINDINGS: ClassVar[list[BindingType]] = bindings(GROUP)

    def __init__(self, session: Session, snippet: Snippet) -> None:
        super().__init__(session)
        self.picker.select(snippet)

    def draw_body(self) -> None:
        assert self.picker.selected is not None
        text = self.picker.selected.text
        marked = [
            (j.snippet, t.name)
            for t in self.session.state.types
            for j in t.judgements
            if j.accepted and j.snippet.text == text
        ]
        self.picker.border_title = plain("In context")
        self.picker.show(marked)
        self.draw_context()
        marking = f"Space marks the selection as {self.active.name}." if self.active else ""
        self.below.update(plain(f"j and k go through the article. {marking}", QUIET))

    def action_sentence(self, by: int) -> None:
        assert self.picker.selected is not None
        if found := self.session.search.neighbour(self.picker.selected, by):
            self.picker.select(found)
            self.redraw()

    def action_mark(self) -> None:
        if self.active:
            self._mark(self.active.id)

    def action_other_type(self) -> None:
        self.choose_type("Mark it as", self._mark)

    def _mark(self, type_id: int) -> None:
        bench, snippet = self.session.bench, self.picker.selected
        assert snippet is not None
        earlier = self.session.state.type(type_id).judgement(snippet)
        if snippet.text in self.session.state.audit_texts:
            self.curator.tell("This sentence is in the audit, which is kept out of training.")
        elif earlier and earlier.accepted and earlier.snippet == snippet:
            self.curator.act(partial(bench.clear_judgement, type_id, snippet))
        else:
            self.curator.act(partial(bench.judge, type_id, snippet, True))
