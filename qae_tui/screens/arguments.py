"""One event's arguments: the model's, until the user has fixed or confirmed them."""

from collections.abc import Sequence
from functools import partial
from typing import ClassVar

from textual.binding import BindingType
from textual.content import Content

from qae.curation.state import ArgumentLabel, Snippet
from qae_tui.drawing import QUIET, plain
from qae_tui.keys import bindings
from qae_tui.screens.task import SentenceScreen
from qae_tui.session import Session

_ROLES_SHOWN = 7


class ArgumentsScreen(SentenceScreen):
    GROUP = "Arguments"
    BINDINGS: ClassVar[list[BindingType]] = bindings(GROUP)

    def __init__(self, session: Session, type_id: int, snippet: Snippet) -> None:
        super().__init__(session)
        judgement = session.state.type(type_id).judgement(snippet)
        self.definition, self.type_id = session.state.type(type_id).definition, type_id
        self.snippet = judgement.snippet if judgement else snippet
        self.predicted: tuple[ArgumentLabel, ...] | None = None
        self.role = 0
        self.picker.select(self.snippet)

    def on_mount(self) -> None:
        def arrived(labels: tuple[ArgumentLabel, ...]) -> None:
            self.predicted = labels
            self.curator.redraw()

        self.session.background.ask("arguments", self.definition, self.snippet, then=arrived)

    @property
    def saved(self) -> tuple[ArgumentLabel, ...] | None:
        found = [t.judgement(self.snippet) for t in self.session.state.types if t.id == self.type_id]
        return found[0].arguments if found and found[0] else None

    @property
    def labels(self) -> tuple[ArgumentLabel, ...]:
        return self.predicted or () if self.saved is None else self.saved

    def draw_body(self) -> None:
        whose = "saved" if self.saved is not None else "predicting…" if self.predicted is None else "predicted"
        self.picker.border_title = plain(f"Arguments of “{self.snippet.trigger}” as {self.definition.name} · {whose}")
        self.picker.show([(self.snippet, "")], self.labels)
        roles, lines = self.definition.roles, []
        first = max(0, self.role - _ROLES_SHOWN + 1)
        for number, role in list(enumerate(roles))[first : first + _ROLES_SHOWN]:
            texts = "; ".join(self.snippet.text[a.start : a.end] for a in self.labels if a.role == role)
            name = plain(role, "bold $primary" if number == self.role else "$primary").pad_right(
                max(map(len, roles)) + 2 - len(role)
            )
            lines.append(
                Content.assemble(
                    "▸ " if number == self.role else "  ", name, plain(texts) if texts else plain("none", QUIET)
                )
            )
        self.below.update(Content("\n").join(lines))

    def _save(self, labels: Sequence[ArgumentLabel]) -> bool:
        return self.curator.act(partial(self.session.bench.judge, self.type_id, self.snippet, True, sorted(labels)))

    def _at_selection(self) -> list[ArgumentLabel]:
        selected, role = self.picker.selected, self.definition.roles[self.role]
        return [
            a for a in self.labels if selected and a.role == role and a.start < selected.end and selected.start < a.end
        ]

    def action_role(self, by: int) -> None:
        self.role = (self.role + by) % len(self.definition.roles)
        self.redraw()

    def action_add(self) -> None:
        """It replaces an argument of the same role that it overlaps, which is how a span is fixed."""
        if selected := self.picker.selected:
            label = ArgumentLabel(self.definition.roles[self.role], selected.start, selected.end)
            self._save([*(a for a in self.labels if a not in self._at_selection()), label])

    def action_remove(self) -> None:
        if gone := self._at_selection() or [a for a in self.labels if a.role == self.definition.roles[self.role]][-1:]:
            self._save([a for a in self.labels if a not in gone])

    def action_confirm(self) -> None:
        if self.saved is not None or (self.predicted is not None and self._save(self.labels)):
            self.dismiss()
