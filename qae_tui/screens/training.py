"""Starting `qae train` and watching its log."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Vertical
from textual.content import Content
from textual.widgets import Static

from qae_tui.drawing import QUIET, plain
from qae_tui.keys import bindings
from qae_tui.screens.task import TaskScreen


class TrainingScreen(TaskScreen):
    GROUP = "Training"
    BINDINGS: ClassVar[list[BindingType]] = bindings(GROUP)

    def body(self) -> ComposeResult:
        yield Vertical(Static(id="log", classes="box -active"), Static(id="note", classes="below"), id="card")

    def draw_body(self) -> None:
        run, log = self.session.training, self.query_one("#log", Static)
        log.border_title = plain("Training" if run.running else "Not training")
        log.update(Content("\n").join(map(plain, run.lines()[-5:] or ["Starting…" if run.running else "No run yet."])))
        note = (
            "It goes on if you leave this screen or quit."
            if run.running
            else "T starts a run on the types as they now stand."
        )
        self.query_one("#note", Static).update(plain(f"{note} The log is {run.log}.", QUIET))

    def action_start(self) -> None:
        try:
            self.session.training.start()
        except OSError as error:
            self.curator.tell(f"✗ Cannot start training: {error}")
        else:
            self.session.training_status = "training …"
            self.curator.tell("Training has started.")
