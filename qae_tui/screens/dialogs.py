"""Small modal screens: a line of text, a choice of type, and help."""

from collections.abc import Sequence
from typing import ClassVar, TypeVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Vertical, VerticalScroll
from textual.content import Content
from textual.events import Key as KeyPress
from textual.screen import ModalScreen
from textual.widgets import Input, OptionList, Static

from qae.curation.state import CuratedType
from qae_tui.drawing import plain
from qae_tui.keys import KEYS

_Answer = TypeVar("_Answer")


class Dialog(ModalScreen[_Answer]):
    BINDINGS: ClassVar[list[BindingType]] = [("escape", "dismiss")]

    def frame(self, title: str, keys: str) -> Vertical:
        frame = Vertical()
        frame.border_title, frame.border_subtitle = plain(title), plain(keys)
        return frame


class Prompt(Dialog[str]):
    def __init__(self, title: str, hint: str, value: str = "") -> None:
        super().__init__()
        self._title, self._hint, self._value = title, hint, value

    def compose(self) -> ComposeResult:
        with self.frame(self._title, "Enter OK · Esc Cancel"):
            # A value that ends in a comma is a list to add to. Any other is replaced by typing.
            yield Input(self._value, max_length=2000, select_on_focus=not self._value.endswith(", "))
            yield Static(plain(self._hint), classes="hint")

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self.dismiss(event.value)


class TypeChoice(Dialog[int]):
    """A type's digit picks it at once."""

    BINDINGS: ClassVar[list[BindingType]] = [("j", "move(1)"), ("k", "move(-1)")]

    def __init__(self, title: str, types: Sequence[CuratedType], without: int | None = None) -> None:
        super().__init__()
        self._title = title
        self._choices = {number: t for number, t in enumerate(types, start=1) if t.id != without}

    def compose(self) -> ComposeResult:
        with self.frame(self._title, "Digit or Enter Choose · Esc Cancel"):
            yield OptionList(*(plain(f"{number} {t.name}") for number, t in self._choices.items()))

    def action_move(self, by: int) -> None:
        options = self.query_one(OptionList)
        options.highlighted = ((options.highlighted or 0) + by) % len(self._choices)

    def on_key(self, event: KeyPress) -> None:
        if event.key.isdecimal() and int(event.key) in self._choices:
            event.stop()
            self.dismiss(self._choices[int(event.key)].id)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.dismiss(list(self._choices.values())[event.option_index].id)


class Help(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = [("q,question_mark", "dismiss"), ("j", "scroll(1)"), ("k", "scroll(-1)")]

    def __init__(self, group: str) -> None:
        super().__init__()
        self._group = group

    def compose(self) -> ComposeResult:
        lines = [
            Content.assemble((f"{k.shown:>6}", "bold $primary"), f"  {k.help}") for k in KEYS[self._group] if k.help
        ]
        with self.frame(f"Keys: {self._group}", "↑↓ Scroll · Esc Close"), VerticalScroll():
            yield Static(Content("\n").join(lines))
            legend = "\n✓ accepted   ✗ rejected   .87 the live model's score"
            legend += "\nW from WordNet   E from embeddings   41 sentences in the corpus"
            yield Static(Content(legend), classes="hint")

    def action_scroll(self, by: int) -> None:
        self.query_one(VerticalScroll).scroll_relative(y=by, animate=False)
