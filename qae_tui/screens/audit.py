"""The audit: judge the model's predictions on a random sample, and read some of it in full."""

from functools import partial
from typing import ClassVar

from textual.binding import BindingType
from textual.content import Content

from qae.curation.state import ArgumentLabel, Snippet
from qae.curation.views import AuditPlan, AuditQuestion
from qae.evaluation.intervals import described
from qae_tui.drawing import QUIET, plain
from qae_tui.keys import bindings
from qae_tui.screens.task import SentenceScreen
from qae_tui.session import Session


class AuditScreen(SentenceScreen):
    GROUP = "Audit"
    BINDINGS: ClassVar[list[BindingType]] = bindings(GROUP)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.plan: AuditPlan | None = None
        self.reading = False
        self.question: AuditQuestion | None = None
        self.marks: list[tuple[int, Snippet]] = []

    def on_mount(self) -> None:
        self._replan()

    def _replan(self) -> None:
        def arrived(plan: AuditPlan) -> None:
            self.plan = plan
            self.curator.redraw()

        self.session.background.ask("audit", self.session.state, then=arrived)

    def footer_actions(self) -> set[str]:
        return {"swap", "undo", *(("mark", "finish") if self.reading else ("answer",))}

    def _verdicts(self, question: AuditQuestion) -> tuple[ArgumentLabel, ...] | None:
        """What has been said of a prediction's arguments: None if its trigger is unjudged, all if it is wrong."""
        for item in self.session.state.audit:
            for judgement in item.judgements if item.sentence.text == question.snippet.text else ():
                if judgement.type_id == question.type_id and judgement.snippet.overlaps(question.snippet):
                    return judgement.arguments or () if judgement.accepted else question.arguments
        return None

    def _open_argument(self, question: AuditQuestion) -> ArgumentLabel | None:
        said = {label[:3] for label in self._verdicts(question) or ()}
        return next((label for label in question.arguments if label[:3] not in said), None)

    def draw_body(self) -> None:
        (self._draw_sentence if self.reading else self._draw_question)()
        self.draw_context()
        lines = (
            [plain(f"The {self.plan.method} method on a random sample, with 95% intervals:", QUIET)]
            if self.plan
            else []
        )
        for name, measure in self.plan.measures.items() if self.plan else ():
            lines.append(Content(f"{name.replace('_', ' '):<20}{described(measure)}"))
        self.below.update(Content("\n").join(lines))

    def _draw_question(self) -> None:
        ids = {curated.id for curated in self.session.state.types}
        questions = (q for q in (self.plan.questions if self.plan else ()) if q.type_id in ids)
        self.question = question = next(
            (q for q in questions if self._verdicts(q) is None or self._open_argument(q)), None
        )
        if question is None:
            self.picker.select(None)
            self.picker.border_title = plain("Precision")
            self.picker.show(empty="No prediction is left to judge." if self.plan else "Predicting on a random sample…")
            return
        name, argument = self.session.state.type(question.type_id).name, self._open_argument(question)
        if self._verdicts(question) is None or argument is None:
            self.picker.select(question.snippet)
            self.picker.border_title = plain(f"Precision: is this {name}?")
            self.picker.show()
        else:
            self.picker.select(Snippet(question.snippet.text, argument.start, argument.end, question.snippet.doc_id))
            self.picker.border_title = plain(f"Precision: is this the {argument.role} of “{question.snippet.trigger}”?")
            self.picker.show([(question.snippet, name)])

    def _draw_sentence(self) -> None:
        state = self.session.state
        ids = {curated.id for curated in state.types}
        if self.picker.selected is None:
            done = {item.sentence.text for item in state.audit if ids <= item.read_for}
            sentence = next((s for s in (self.plan.to_read if self.plan else ()) if s.text not in done), None)
            self.picker.select(sentence)
            earlier = (
                j for item in state.audit if sentence and item.sentence.text == sentence.text for j in item.judgements
            )
            self.marks = [(j.type_id, j.snippet) for j in earlier if j.accepted]
        self.marks = [mark for mark in self.marks if mark[0] in ids]
        self.picker.border_title = plain("Recall: mark every trigger of your types, then Enter")
        marks = [(snippet, state.type(type_id).name) for type_id, snippet in self.marks]
        self.picker.show(marks, empty="No sentence is left to read." if self.plan else "Drawing a random sample…")

    def action_swap(self) -> None:
        self.reading = not self.reading
        self.picker.select(None)
        self.redraw()

    def action_answer(self, yes: bool) -> None:
        if self.reading or (question := self.question) is None:
            return
        audit = partial(self.session.bench.audit_prediction, question.passed, question.type_id, question.snippet)
        said, argument = self._verdicts(question), self._open_argument(question)
        if said is None or argument is None:
            self.curator.act(partial(audit, yes))
        else:
            self.curator.act(partial(audit, True, [*said, argument._replace(accepted=yes)]))
        self._replan()

    def action_mark(self) -> None:
        if not self.reading or (selected := self.picker.selected) is None:
            return
        if any(snippet == selected for _, snippet in self.marks):
            self.marks = [mark for mark in self.marks if mark[1] != selected]
            self.redraw()
        else:
            self.choose_type("Mark it as", lambda type_id: self.marks.append((type_id, selected)))

    def action_finish(self) -> None:
        if self.reading and (sentence := self.picker.selected):
            if self.curator.act(partial(self.session.bench.audit_sentence, sentence, self.marks)):
                self.picker.select(None)
                self.redraw()
            self._replan()

    def action_undo(self) -> None:
        self.picker.select(None)
        super().action_undo()
        self._replan()
