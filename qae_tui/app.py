"""The app: it owns the session, and redraws the current screen whenever anything changes."""

import gc
import os
from collections.abc import Callable, Iterable
from functools import partial

from textual.app import App, SystemCommand
from textual.screen import Screen
from textual.theme import Theme

from qae.curation.search import Search
from qae.curation.views import TypeView
from qae.curation.workbench import Workbench, model_folder
from qae.errors import QaeError
from qae.text.indexing import Indexed
from qae_store.errors import StoreError
from qae_tui.background import Background
from qae_tui.keys import KEYS
from qae_tui.screens.task import TaskScreen
from qae_tui.screens.workbench import WorkbenchScreen
from qae_tui.session import Session
from qae_tui.training import TrainingRun

_THEME = Theme(
    name="qae",
    primary="#7aa2f7",
    secondary="#9aa5ce",
    accent="#ffb86b",
    foreground="#d5daf0",
    background="#16161e",
    surface="#16161e",
    panel="#24283b",
    success="#9ece6a",
    warning="#e0af68",
    error="#f7768e",
)


class CurateApp(App[None]):
    CSS_PATH = "app.tcss"
    TITLE = "qae"
    ALLOW_SELECT = False  # Dragging moves things.

    def __init__(self, bench: Workbench, indexed: Indexed) -> None:
        # The process starts before Textual takes over the terminal's file descriptors.
        background = Background(indexed.index.path, indexed.version, model_folder(bench.path))
        super().__init__()
        self.session = Session(bench, indexed, Search(indexed.index), background, TrainingRun(bench.path))
        self.session.status = f"{indexed.documents:,} documents, {indexed.sentences:,} sentences" + (
            f". {len(indexed.notes)} warnings: see `qae index`" if indexed.notes else ""
        )
        self.register_theme(_THEME)
        self.theme = _THEME.name

    def get_default_screen(self) -> Screen[None]:
        return WorkbenchScreen(self.session)

    def on_mount(self) -> None:
        self.run_worker(self.session.background.run(self._assistant_failed))
        self.set_interval(1, self._watch_training)
        self.call_after_refresh(gc.freeze)

    def on_unmount(self) -> None:
        self.session.background.close()

    def get_system_commands(self, screen: Screen[object]) -> Iterable[SystemCommand]:
        for key in KEYS[screen.GROUP] if isinstance(screen, TaskScreen) else ():
            if key.action and "(" not in key.action and "palette" not in key.action:
                yield SystemCommand(key.help, key.shown, partial(self.run_action, key.action, screen))

    def act(self, change: Callable[[], object]) -> bool:
        """Make a change, and only once it is on disk, show it. An error goes to the status line."""
        try:
            change()
        except (QaeError, StoreError) as error:
            self.tell(f"✗ {error}")
            return False
        self.tell(self.session.bench.last_action)
        self.refit()
        return True

    def tell(self, status: str) -> None:
        self.session.status = status
        self.redraw()

    def redraw(self) -> None:
        screen = next((s for s in reversed(self.screen_stack) if isinstance(s, TaskScreen)), None)
        if screen is not None and screen.is_mounted:
            screen.redraw()

    def refit(self) -> None:
        session = self.session
        if session.state.types:
            session.model_status = "learning" if session.views else "loading"
            session.background.ask(
                "refresh",
                session.state,
                dict(session.shown),
                dict(session.skipped),
                then=partial(self._refitted, session.state),
            )

    def _refitted(self, state: object, views: dict[int, TypeView]) -> None:
        self.session.views = views
        if state is self.session.state:
            self.session.model_status = "up to date"
        self.redraw()

    def _assistant_failed(self, message: str) -> None:
        self.session.model_status = "unavailable"
        self.tell(f"✗ {message}")

    def _watch_training(self) -> None:
        session = self.session
        running = session.training.running
        if running or session.training_status:
            last = "".join(session.training.lines()[-1:])
            percent = last.partition("%")[0].rpartition(" ")[2] + "%" if "%" in last else "…"
            session.training_status = f"training {percent}" if running else ""
            if not running:
                session.status = last
                self.refit()
            self.redraw()


def run(bench: Workbench, indexed: Indexed) -> None:
    app = CurateApp(bench, indexed)
    try:
        app.run()
    finally:
        app.session.background.close()
    if app.return_code:
        raise QaeError(f"The screen stopped on a fault. Everything that it showed is saved in {os.fspath(bench.path)}.")
