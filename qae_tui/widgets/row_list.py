"""A list that draws only the rows in view, and whose rows can be dragged."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field

from textual import events
from textual.content import Content
from textual.geometry import Offset
from textual.message import Message
from textual.widget import Widget

from qae.curation.state import Snippet
from qae.curation.views import Cluster
from qae_tui.drawing import fitted


@dataclass(frozen=True)
class Row:
    """What a row stands for. One with no keyword, snippet or cluster is only text, and is not selectable."""

    draw: Callable[[int], Content] = field(compare=False)
    keyword: str | None = None
    snippet: Snippet | None = None
    cluster: Cluster | None = None

    @property
    def selectable(self) -> bool:
        return (self.keyword, self.snippet, self.cluster) != (None, None, None)


@dataclass
class Place:
    """Where the cursor and the view are in a list. It outlives the widget's content."""

    cursor: int = 0
    top: int = 0


class RowList(Widget):
    @dataclass
    class Clicked(Message):
        rows: "RowList"
        from_right: int
        double: bool

    @dataclass
    class Dragged(Message):
        rows: "RowList"
        to: Offset
        dropped: bool

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self.rows: Sequence[Row] = ()
        self.place = Place()
        self.key: Hashable = None
        self._pressed: Offset | None = None

    @property
    def current(self) -> Row | None:
        row = self.rows[self.place.cursor] if self.place.cursor < len(self.rows) else None
        return row if row and row.selectable else None

    def show(self, key: Hashable, rows: Sequence[Row], place: Place) -> None:
        """The cursor stays on its row if that is still there, and otherwise near where it was."""
        before = self.current if key == self.key else None
        self.key, self.rows, self.place = key, rows, place
        if before is not None and self.current != before and before in rows:
            place.cursor = rows.index(before)
        self.move(0)

    def move(self, by: int) -> None:
        choices = [n for n, row in enumerate(self.rows) if row.selectable]
        if choices:
            at = next((k for k, n in enumerate(choices) if n >= self.place.cursor), len(choices) - 1)
            self.place.cursor = choices[max(0, min(at + by, len(choices) - 1))]
            if self.place.cursor == choices[0]:
                self.place.top = 0
        self.refresh()

    def render(self) -> Content:
        (width, height), place = self.size, self.place
        if self.current:
            place.top = max(min(place.top, place.cursor - 1), place.cursor - height + 2)
        place.top = max(0, min(place.top, len(self.rows) - height))
        lines = []
        for number, row in enumerate(self.rows[place.top : place.top + height], start=place.top):
            line = fitted(row.draw(width - 2), width - 1)
            if number == place.cursor and row.selectable and self.has_class("-active"):
                lines.append(Content.assemble(("▌", "$primary"), line).stylize_before("on $panel"))
            else:
                lines.append(Content(" ") + line)
        return Content("\n").join(lines)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        offset = event.get_content_offset(self)
        number = self.place.top + offset.y if offset else len(self.rows)
        on_row = number < len(self.rows) and self.rows[number].selectable
        if on_row:
            self.place.cursor, self._pressed = number, event.screen_offset
            self.capture_mouse()
        self.post_message(self.Clicked(self, self.size.width - offset.x if offset and on_row else -1, False))

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if self._pressed is not None and event.screen_offset != self._pressed:
            self.post_message(self.Dragged(self, event.screen_offset, dropped=False))

    def on_mouse_up(self, event: events.MouseUp) -> None:
        pressed, self._pressed = self._pressed, None
        self.release_mouse()
        if pressed is not None and event.screen_offset != pressed:
            self.post_message(self.Dragged(self, event.screen_offset, dropped=True))

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if event.chain == 2 and offset and self.size.width - offset.x > 6:
            self.post_message(self.Clicked(self, -1, True))

    def on_mouse_scroll_down(self) -> None:
        self.move(1)
        self.post_message(self.Clicked(self, -1, False))

    def on_mouse_scroll_up(self) -> None:
        self.move(-1)
        self.post_message(self.Clicked(self, -1, False))
