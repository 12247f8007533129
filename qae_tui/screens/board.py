"""The workbench's layout: the working pane, as many type panes as fit, and the context below."""

from collections import defaultdict

from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.content import Content
from textual.geometry import Offset

from qae.curation.state import ArgumentLabel, CuratedType, Snippet
from qae_tui.drawing import QUIET, plain
from qae_tui.panes import TypePane, Working, text_rows, type_rows, working_rows
from qae_tui.screens.task import TaskScreen
from qae_tui.session import Session
from qae_tui.widgets.context import ContextPanel
from qae_tui.widgets.row_list import Place, Row, RowList

_PANE_WIDTH = 40
_MAX_PANES = 8
_WELCOME = (
    "An event type is a name and a few keywords.",
    "n makes one from a name that you type.",
    "Enter makes one from the group of words on the left, which qae found in your corpus.",
    "Then s finds more keywords, and v asks you about the snippets that teach the model most.",
)


class Board(TaskScreen):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.working, self.in_working = Working(), False
        self.panes: dict[int, TypePane] = defaultdict(TypePane)
        self.left, self.context = RowList(id="working"), ContextPanel()
        self.lists = [RowList() for _ in range(_MAX_PANES)]
        self._first = 0
        self._drawn: dict[RowList, object] = {}
        self._predicted: dict[tuple[object, Snippet], tuple[ArgumentLabel, ...]] = {}

    def body(self) -> ComposeResult:
        yield Horizontal(self.left, *self.lists, id="panes")
        yield self.context

    @property
    def rows(self) -> RowList:
        """The pane that has the cursor."""
        return (
            self.left
            if self.in_working
            else next((r for r in self.lists if r.key == self.session.active), self.lists[0])
        )

    @property
    def row(self) -> Row | None:
        return self.rows.current

    def draw_body(self) -> None:
        session, types, width = self.session, self.session.state.types, self.app.size.width
        wide = self.working.query or (self.working.clusters and (self.in_working or not types))
        left = min(width - _PANE_WIDTH, max(40, width // 3)) if wide else 26 if width < 146 else 32
        count = max(1, min(len(types), (width - left) // _PANE_WIDTH, _MAX_PANES))
        at = next((n for n, curated in enumerate(types) if curated.id == session.active), 0)
        self._first = max(0, min(self._first, at, len(types) - count), at - count + 1)
        self.left.styles.width = max(left, 12)
        self.left.border_title = plain(self.working.title)
        self.left.set_class(self.in_working, "-active")
        self.left.show(id(self.working), working_rows(session, self.working, self.active, left), self.working.place)
        shown = dict(session.shown)
        for number, rows in enumerate(self.lists, start=self._first):
            rows.display = number < self._first + count
            if rows.display and types:
                self._draw_type(rows, number, types[number], (width - left) // count)
            elif rows.key is not None or not types:
                welcome = [
                    row for line in _WELCOME for row in (Row(lambda _: Content("")), *text_rows(line, width - left, ""))
                ]
                rows.border_title, rows.border_subtitle = plain("Welcome"), None
                rows.remove_class("-active")
                rows.show(None, welcome, Place())
                self._drawn.pop(rows, None)
        if any(set(some) - set(shown.get(type_id, ())) for type_id, some in session.shown.items()):
            self.curator.refit()
        self._draw_context()

    def _draw_type(self, rows: RowList, number: int, curated: CuratedType, width: int) -> None:
        session, pane = self.session, self.panes[curated.id]
        is_active = curated.id == session.active and not self.in_working
        rows.set_class(is_active, "-active")
        # Most keys change one pane, and drawing the others again would be most of the key's time.
        basis = (
            curated,
            session.view(curated.id),
            number,
            width,
            dict(pane.lengths),
            set(pane.folded),
            len(session.state.audit),
            is_active,
        )
        if self._drawn.get(rows) == basis:
            return
        self._drawn[rows] = basis
        rows.border_title = plain(
            f"{number + 1} {curated.name} · {len(curated.keywords)} keywords · {len(curated.judgements)} judged"
        )
        rows.border_subtitle = plain(", ".join(curated.definition.roles))
        rows.show(curated.id, type_rows(session, curated, pane, width), pane.place)
        session.shown[curated.id] = [row.snippet for row in rows.rows if row.snippet]

    def _draw_context(self) -> None:
        row, curated, search = self.row, self.active, self.session.search
        if row and row.snippet:
            judgement = curated.judgement(row.snippet) if curated else None
            snippet = judgement.snippet if judgement else row.snippet
            labelled = judgement.arguments if judgement else None
            arguments = labelled if labelled is not None else self._arguments(curated, snippet)
            whose = "your arguments" if labelled is not None else "predicted arguments" if arguments else ""
            self.context.show_snippet(search, row.snippet if snippet == row.snippet else snippet, arguments, whose)
        elif row and row.cluster:
            self.context.show_examples(
                search, ", ".join(row.cluster.keywords), row.cluster.keywords, "Enter makes this a type"
            )
        elif row and row.keyword:
            note = "Enter adds it · x rejects it" if self.in_working else ""
            self.context.show_examples(
                search, f"{row.keyword} · {search.count(row.keyword):,} sentences", [row.keyword], note
            )
        else:
            self.context.show("Context", plain("The selected snippet appears here, in its article.", QUIET))

    def _arguments(self, curated: CuratedType | None, snippet: Snippet) -> tuple[ArgumentLabel, ...] | None:
        if curated is None:
            return None
        key = ((curated.name, curated.definition.roles), snippet)
        if key not in self._predicted and self.session.model_status != "unavailable":

            def arrived(labels: tuple[ArgumentLabel, ...]) -> None:
                self._predicted[key] = labels
                self.curator.redraw()

            self.session.background.ask("arguments", curated.definition, snippet, then=arrived)
        return self._predicted.get(key)

    def type_at(self, point: Offset) -> int | None:
        """The type whose pane, or whose name in the top bar, is at a point on the screen."""
        if point.y == 0:
            return next((type_id for columns, type_id in self.tabs if point.x in columns), None)
        return next(
            (r.key for r in self.lists if r.display and r.region.contains_point(point) and isinstance(r.key, int)), None
        )

    def on_click(self, event: events.Click) -> None:
        if event.screen_y == 0 and (type_id := self.type_at(event.screen_offset)):
            self.session.active, self.in_working = type_id, False
            self.redraw()

    def action_row(self, by: int) -> None:
        self.rows.move(by)
        self._draw_context()

    def action_pane(self, by: int) -> None:
        ids = [curated.id for curated in self.session.state.types]
        at = ids.index(self.session.active) if self.session.active in ids else 0
        if self.in_working:
            self.in_working = by < 0 or not ids
        elif by < 0 and at == self._first and (at == 0 or self.working.similar_to == self.session.active):
            self.in_working = True
        elif ids:
            self.session.active = ids[max(0, min(at + by, len(ids) - 1))]
        self.redraw()

    def action_swap(self) -> None:
        self.in_working = not self.in_working
        self.redraw()

    def action_jump(self, number: int) -> None:
        self.in_working = False
        super().action_jump(number)
