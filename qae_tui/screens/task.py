"""What every full screen has: the bar of types, a status line, the footer, undo and help."""

from collections.abc import Callable
from typing import TYPE_CHECKING, ClassVar, cast

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.screen import Screen
from textual.widgets import Static

from qae.curation.state import CuratedType
from qae_tui.drawing import QUIET, fitted, plain, spread
from qae_tui.keys import KEYS
from qae_tui.screens.dialogs import Help, Prompt, TypeChoice
from qae_tui.session import Session
from qae_tui.widgets.span_picker import SpanPicker

if TYPE_CHECKING:
    from qae_tui.app import CurateApp


class TaskScreen(Screen[None], inherit_bindings=False):
    GROUP: ClassVar[str]
    AUTO_FOCUS = ""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.tabs: list[tuple[range, int]] = []
        """The columns of each type's name in the top bar."""
        self._bars: dict[str, Content] = {}

    @property
    def curator(self) -> "CurateApp":
        return cast("CurateApp", self.app)

    @property
    def active(self) -> CuratedType | None:
        types = self.session.state.types
        return next((t for t in types if t.id == self.session.active), types[-1] if types else None)

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def draw_body(self) -> None:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        yield Static(id="top")
        yield from self.body()
        yield Static(id="status")
        yield Static(id="keys")

    def on_screen_resume(self) -> None:
        self.redraw()

    def on_resize(self) -> None:
        self.redraw()

    def redraw(self) -> None:
        if not self.query("#keys"):
            return
        session, width = self.session, self.app.size.width - 2
        session.active = self.active.id if self.active else None
        self.draw_body()
        status = plain(session.status, "bold $error" if session.status.startswith("✗") else "")
        for name, content in (("top", self._top(width)), ("status", status), ("keys", self._keys(width))):
            if not content.is_same(self._bars.get(name, Content("?"))):
                self._bars[name] = content
                self.query_one(f"#{name}", Static).update(content, layout=False)

    def _top(self, width: int) -> Content:
        session = self.session
        model = f"model: {session.model_status}" if session.state.types else ""
        right = plain(" · ".join(filter(None, (session.training_status, model))), QUIET)
        room = width - right.cell_length - 3
        tabs = []
        for number, curated in enumerate(session.state.types, start=1):
            name = plain(f"{number} {curated.name}").truncate(24, ellipsis=True)
            is_active = curated.id == session.active
            tabs.append(
                (Content.assemble("[", name, "]").stylize("bold $primary") if is_active else name.pad(1, 1), curated.id)
            )
        ids = [type_id for _, type_id in tabs]
        first, last = 0, ids.index(session.active) + 1 if session.active in ids else 0
        while first + 1 < last and sum(tab.cell_length for tab, _ in tabs[first:last]) > room:
            first += 1
        line = Content("‹" if first else "") if tabs else Content.assemble(("qae", "bold $primary"), "  no types yet")
        self.tabs = []
        for tab, type_id in tabs[first:]:
            if line.cell_length + tab.cell_length > room + 1 and self.tabs:
                line += "›"
                break
            self.tabs.append((range(line.cell_length + 1, line.cell_length + 1 + tab.cell_length), type_id))
            line += tab
        return spread(line, right, width)

    def footer_actions(self) -> set[str] | None:
        """The actions that do something now, if not all of them."""
        return None

    def _keys(self, width: int) -> Content:
        """As many as fit. The last two, help and the way out, always do."""
        live = self.footer_actions()
        keys = [key for key in KEYS[self.GROUP] if key.footer]
        keys = [key for key in keys[:-2] if live is None or key.action.partition("(")[0] in live] + keys[-2:]
        items = [Content.assemble((key.shown, "bold $primary"), f" {key.footer}") for key in keys]
        while len(items) > 2 and sum(item.cell_length + 2 for item in items) - 2 > width:
            del items[-3]
        return fitted(Content("  ").join(items), width)

    def prompt(self, title: str, hint: str, then: Callable[[str], object], value: str = "") -> None:
        def answered(text: str | None) -> None:
            if text is not None and (text.strip() or value):
                then(text)

        self.app.push_screen(Prompt(title, hint, value), answered)

    def choose_type(self, title: str, then: Callable[[int], object], without: int | None = None) -> None:
        def answered(type_id: int | None) -> None:
            if type_id is not None:
                then(type_id)

        if any(curated.id != without for curated in self.session.state.types):
            self.app.push_screen(TypeChoice(title, self.session.state.types, without), answered)
        else:
            self.curator.tell("There is no other type. Press n in the workbench to make one.")

    def action_jump(self, number: int) -> None:
        if number <= len(self.session.state.types):
            self.session.active = self.session.state.types[number - 1].id
            self.redraw()

    def action_undo(self) -> None:
        self.curator.act(self.session.bench.undo)

    def action_redo(self) -> None:
        self.curator.act(self.session.bench.redo)

    def action_help(self) -> None:
        self.app.push_screen(Help(self.GROUP))

    def action_back(self) -> None:
        self.dismiss()


class SentenceScreen(TaskScreen):
    """A screen about one sentence, with words to select in it."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.picker = SpanPicker()
        self.before, self.after = Static(classes="aside"), Static(classes="aside")
        self.below = Static(classes="below")

    def body(self) -> ComposeResult:
        yield Vertical(self.before, self.picker, self.after, self.below, id="card")

    def draw_context(self) -> None:
        selected, reach = self.picker.selected, 1 + (self.app.size.height > 36)
        before, after, number = self.session.search.context(selected, reach) if selected else ([], [], None)
        room = min(self.app.size.width - 8, 100) * 2 * reach
        earlier, later = " ".join(before), " ".join(after)
        self.before.update(Content(earlier if len(earlier) <= room else "…" + earlier[-room:]))
        self.after.update(Content(later if len(later) <= room else later[:room] + "…"))
        where = f"{selected.doc_id[-40:]}" + (f" · sentence {number}" if number else "") if selected else ""
        self.picker.border_subtitle = plain(where)

    def action_step(self, by: int) -> None:
        self.picker.step(by)
        self.redraw()

    def action_extend(self, by: int) -> None:
        self.picker.extend(by)
        self.redraw()
