"""The review queue: one snippet at a time, chosen for what it teaches the live model."""

from functools import partial
from typing import ClassVar

from textual.binding import BindingType
from textual.content import Content

from qae.curation.state import CuratedType, Snippet
from qae.curation.views import Candidate
from qae.text.keywords import KeywordMatcher, folded
from qae_tui import drawing
from qae_tui.drawing import QUIET, plain
from qae_tui.keys import bindings
from qae_tui.screens.arguments import ArgumentsScreen
from qae_tui.screens.task import SentenceScreen
from qae_tui.session import Session

_GOAL = 50


class ReviewScreen(SentenceScreen):
    GROUP = "Review"
    BINDINGS: ClassVar[list[BindingType]] = bindings(GROUP)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.current: tuple[int, Candidate] | None = None
        self.answered: list[tuple[int, Candidate]] = []
        self.offer: tuple[int, str] | None = None

    def _next(self, curated: CuratedType) -> None:
        """The queue may be a judgement or two behind. What is on the screen stays until it is answered."""
        passed = {candidate.snippet for type_id, candidate in self.answered if type_id == curated.id}
        waiting = (
            c
            for c in self.session.view(curated.id).queue
            if c.snippet not in passed and not curated.judgement(c.snippet)
        )
        candidate = next(waiting, None)
        self.current = (curated.id, candidate) if candidate else None
        self.picker.select(candidate.snippet if candidate else None)

    def draw_body(self) -> None:
        if (curated := self.active) is None:
            self.current = None
            self.picker.select(None)
            self.picker.show(empty="There are no types. Press Esc, then n.")
            return
        if self.current is None or self.current[0] != curated.id:
            self._next(curated)
        settled = self.session.model_status == "up to date"
        self.picker.border_title = plain(f"Is this {curated.name}?")
        self.picker.show(
            empty="Nothing is left to ask. Add keywords for more."
            if settled
            else f"The model is {self.session.model_status}…"
        )
        self.draw_context()
        judged, yes = len(curated.judgements), sum(j.accepted for j in curated.judgements)
        filled = min(judged, _GOAL) * 20 // _GOAL
        lines = [
            Content.assemble(
                ("━" * filled, "$primary"),
                ("─" * (20 - filled), QUIET),
                f"  {judged} judged: {yes} yes, {judged - yes} no",
            )
        ]
        if self.current:
            candidate = self.current[1]
            source = f"keyword “{candidate.keyword}”" if candidate.keyword else "no keyword covers it"
            lines.insert(
                0,
                Content.assemble(
                    ("score ", QUIET), drawing.score(candidate.score), (" · ", QUIET), plain(source, QUIET)
                ),
            )
        if advice := self.session.view(curated.id).advice:
            lines.append(plain(f"→ {advice}", "$warning"))
        if self.offer:
            lines.append(Content.assemble(("a", "bold $primary"), " ", plain(f"adds “{self.offer[1]}” as a keyword")))
        self.below.update(Content("\n").join(lines))

    def _answer(self, change: partial[None], accepted_as: int | None = None) -> None:
        assert self.current is not None and self.picker.selected is not None
        asked, self.current, selected = self.current, None, self.picker.selected
        self.answered.append(asked)
        self.offer = self._offer(accepted_as, selected) if accepted_as else None
        if not self.curator.act(change):
            self._bring_back()

    def _offer(self, type_id: int, snippet: Snippet) -> tuple[int, str] | None:
        hits = KeywordMatcher([self.session.state.type(type_id).definition]).hits(snippet.words)
        return None if any(hit.span.overlaps(snippet.span) for hit in hits) else (type_id, folded(snippet.trigger))

    def _bring_back(self) -> None:
        self.current, self.offer = self.answered.pop(), None
        self.session.active = self.current[0]
        self.picker.select(self.current[1].snippet)
        self.redraw()

    def action_answer(self, yes: bool) -> None:
        if self.current and self.picker.selected:
            type_id, candidate = self.current
            judge = partial(self.session.bench.judge, type_id, self.picker.selected if yes else candidate.snippet, yes)
            self._answer(judge, type_id if yes else None)

    def action_other_type(self) -> None:
        if self.current and self.picker.selected:
            move = partial(self.session.bench.move_snippet, self.current[0], self.picker.selected)
            self.choose_type("It is a trigger of", lambda to: self._answer(partial(move, to), to), self.current[0])

    def action_skip(self) -> None:
        if self.current:
            (type_id, candidate), skipped = self.current, self.session.skipped
            skipped[type_id] = skipped.get(type_id, frozenset()) | {candidate.snippet.text}
            self.answered.insert(0, self.current)
            self.current = None
            self.curator.refit()
            self.redraw()

    def action_arguments(self) -> None:
        if self.current and (snippet := self.picker.selected):
            type_id = self.current[0]
            self.action_answer(True)
            self.app.push_screen(ArgumentsScreen(self.session, type_id, snippet))

    def action_add_keyword(self) -> None:
        if self.offer:
            (type_id, keyword), self.offer = self.offer, None
            self.curator.act(partial(self.session.bench.add_keywords, type_id, [keyword]))

    def action_undo(self) -> None:
        judged = len(self.session.state.judgements)
        super().action_undo()
        if self.answered and len(self.session.state.judgements) < judged:
            self._bring_back()
