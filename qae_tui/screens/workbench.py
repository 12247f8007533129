"""The workbench: what each key and mouse action does to types, keywords and snippets."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, ClassVar

from textual.binding import BindingType

from qae.curation.state import CuratedType
from qae.curation.types_file import split_list
from qae.curation.views import Cluster
from qae.records import type_words
from qae_tui.keys import bindings
from qae_tui.panes import JUDGED, PAGE, Working
from qae_tui.screens.arguments import ArgumentsScreen
from qae_tui.screens.audit import AuditScreen
from qae_tui.screens.board import Board
from qae_tui.screens.reading import ReadingScreen
from qae_tui.screens.review import ReviewScreen
from qae_tui.screens.training import TrainingScreen
from qae_tui.widgets.row_list import Row, RowList

if TYPE_CHECKING:
    from qae.curation.suggestions import Suggestion

_KEYWORDS_HINT = "Words or phrases, with commas between. Each matches all its inflections."
_WITHOUT_A_TYPE = {
    "new_type",
    "search",
    "discover",
    "open",
    "more",
    "row",
    "pane",
    "swap",
    "jump",
    "undo",
    "redo",
    "help",
}


class WorkbenchScreen(Board):
    GROUP = "Workbench"
    BINDINGS: ClassVar[list[BindingType]] = bindings(GROUP)

    @property
    def type(self) -> CuratedType:
        assert self.active is not None  # `check_action` has seen to it.
        return self.active

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self.active is not None or action in _WITHOUT_A_TYPE

    def footer_actions(self) -> set[str] | None:
        return None if self.active else _WITHOUT_A_TYPE

    def on_mount(self) -> None:
        if self.session.state.types:
            self.session.active = self.session.state.types[0].id
            self.curator.refit()
        else:
            self.action_discover()
        self.call_after_refresh(self.redraw)

    def action_new_type(self) -> None:
        def named(name: str) -> None:
            if self._add_type(name, ()):
                words = type_words(name)
                self.action_add_keywords(f"{words}, " if self.session.search.count(words) else "")

        self.prompt("New event type", "Its name, such as Cyber attack. The model reads the name too.", named)

    def _add_type(self, name: str, keywords: Sequence[str]) -> bool:
        def add() -> None:
            self.session.active, self.in_working = self.session.bench.add_type(name, keywords), False

        return self.curator.act(add)

    def action_add_keywords(self, offered: str = "") -> None:
        add, type_id = self.session.bench.add_keywords, self.type.id

        def typed(text: str) -> None:
            self.curator.act(partial(add, type_id, split_list(text)))

        self.prompt(f"Keywords for {self.type.name}", _KEYWORDS_HINT, typed, offered)

    def action_rename(self) -> None:
        rename = partial(self.session.bench.rename_type, self.type.id)
        self.prompt(
            "Rename", "The model reads the name.", lambda name: self.curator.act(partial(rename, name)), self.type.name
        )

    def action_describe(self) -> None:
        describe = partial(self.session.bench.describe_type, self.type.id)
        title, hint = f"Describe {self.type.name}", "One short sentence. The model reads it."
        self.prompt(
            title, hint, lambda text: self.curator.act(partial(describe, text)), self.type.definition.description
        )

    def action_roles(self) -> None:
        def typed(text: str) -> None:
            self.curator.act(partial(self.session.bench.describe_type, self.type.id, roles=split_list(text)))

        hint = "With commas between. Actor, Agent, Patient, Place, Time, or plain names such as Victim."
        self.prompt(f"Roles of {self.type.name}", hint, typed, ", ".join(self.type.definition.roles))

    def action_delete_type(self) -> None:
        if self.curator.act(partial(self.session.bench.delete_type, self.type.id)):
            self.curator.tell(f"{self.session.status}. u brings it back.")

    def action_merge(self) -> None:
        source = self.type.id

        def into(target: int) -> None:
            self.session.active = target
            self.curator.act(partial(self.session.bench.merge_types, source, target))

        self.choose_type(f"Merge {self.type.name} into", into, without=source)

    def _work_on(self, working: Working) -> Working:
        self.working, self.in_working = working, True
        self.redraw()
        return working

    def action_find_similar(self) -> None:
        waiting = "Looking… The first search on a corpus takes a few seconds."
        self._suggest(self._work_on(Working(f"Similar to {self.type.name}", waiting, self.type.id)))

    def _suggest(self, working: Working) -> None:
        def arrived(reply: tuple[list["Suggestion"], str]) -> None:
            # Rows down to the cursor's next stay put, or a key would land on a word that was never seen.
            kept = [row.keyword for row in self.left.rows[: working.place.cursor + 2]] if working.suggestions else []
            stay = [suggestion for suggestion in working.suggestions if suggestion.keyword in kept]
            working.suggestions = [*stay, *(suggestion for suggestion in reply[0] if suggestion.keyword not in kept)]
            working.message = "Nothing similar is left in the corpus."
            self.curator.tell(reply[1] or self.session.status)

        self.session.background.ask("suggest", self.session.state, working.similar_to, then=arrived)

    def action_discover(self) -> None:
        working = self._work_on(Working("Discovered", "Reading a sample of the corpus for event words…"))

        def arrived(clusters: list[Cluster]) -> None:
            working.clusters, working.message = clusters, "No further group of event words was found."
            self.curator.redraw()

        self.session.background.ask("discover", self.session.state, then=arrived)

    def action_search(self) -> None:
        def typed(query: str) -> None:
            title = f"{query} · {self.session.search.count(query):,} sentences"
            self._work_on(Working(title, "Not in the corpus.", query=query))
            self.curator.tell("Space marks a hit as a trigger. Enter opens its sentence, to mark another word.")

        self.prompt("Search the corpus", "A word or phrase. It matches all its inflections.", typed)

    def action_open(self) -> None:
        if (row := self.row) is None:
            return
        if row.cluster:
            self._add_type(row.cluster.keywords[0].capitalize(), row.cluster.keywords)
        elif row.snippet:
            self.app.push_screen(ReadingScreen(self.session, row.snippet))
        elif self.in_working and self.working.similar_to:
            self._give(row, self.working.similar_to)
        elif row.keyword is not None:
            self.panes[self.type.id].folded ^= {row.keyword}
            self.redraw()

    def action_accept(self) -> None:
        if self.row and self.row.snippet:
            self._judge(self.row, accepted=True)
        elif self.in_working:
            self.action_open()

    def action_reject(self) -> None:
        row, bench = self.row, self.session.bench
        if row and row.snippet:
            self._judge(row, accepted=False)
        elif row and row.keyword and self.in_working and self.working.similar_to:
            if self.curator.act(partial(bench.reject_keyword, self.working.similar_to, row.keyword)):
                self._suggest(self.working)
        elif row and row.keyword:
            self.curator.act(partial(bench.reject_keyword, self.type.id, row.keyword))
        elif row and row.cluster:
            self.working.clusters = [cluster for cluster in self.working.clusters if cluster != row.cluster]
            self.redraw()

    def _judge(self, row: Row, accepted: bool) -> None:
        """The same key again clears the judgement."""
        assert row.snippet is not None
        bench, earlier = self.session.bench, self.type.judgement(row.snippet)
        if earlier and earlier.accepted == accepted:
            self.curator.act(partial(bench.clear_judgement, self.type.id, row.snippet))
        elif self.curator.act(partial(bench.judge, self.type.id, row.snippet, accepted)) and row.keyword != JUDGED:
            rows, below = self.rows, self.rows.place.cursor + 1
            # Only ever onto another snippet: x on a keyword's row would remove the keyword.
            following = next((n for n in range(below, len(rows.rows)) if rows.rows[n].snippet), None)
            rows.place.cursor = rows.place.cursor if following is None else following
            self.action_row(0)

    def action_more(self) -> None:
        if self.in_working:
            self.working.length += 40
        elif self.row and self.row.keyword is not None:
            pane = self.panes[self.type.id]
            pane.lengths[self.row.keyword] += PAGE * (self.row.keyword not in pane.folded)
            pane.folded.discard(self.row.keyword)
        self.redraw()

    def action_move(self) -> None:
        if (row := self.row) and (row.keyword or row.snippet or row.cluster):
            what = row.snippet.trigger if row.snippet else row.keyword or "these words"
            self.choose_type(f"Move “{what}” to", partial(self._give, row), None if self.in_working else self.type.id)

    def _give(self, row: Row, target: int) -> None:
        """Move a row from a type's pane, or add one from the working pane."""
        bench, act = self.session.bench, self.curator.act
        if not self.in_working and row.snippet:
            act(partial(bench.move_snippet, self.type.id, row.snippet, target))
        elif not self.in_working and row.keyword:
            act(partial(bench.move_keyword, self.type.id, row.keyword, target))
        elif row.snippet:
            act(partial(bench.judge, target, row.snippet, True))
        elif row.cluster or row.keyword:
            keywords = row.cluster.keywords if row.cluster else [row.keyword or ""]
            if act(partial(bench.add_keywords, target, keywords)) and self.working.similar_to:
                self._suggest(self.working)

    def action_arguments(self) -> None:
        if self.row and self.row.snippet:
            self.app.push_screen(ArgumentsScreen(self.session, self.type.id, self.row.snippet))
        else:
            self.curator.tell("Select a snippet first.")

    def action_review(self) -> None:
        self.app.push_screen(ReviewScreen(self.session))

    def action_audit(self) -> None:
        self.app.push_screen(AuditScreen(self.session))

    def action_train(self) -> None:
        self.app.push_screen(TrainingScreen(self.session))

    def on_row_list_clicked(self, event: RowList.Clicked) -> None:
        self.in_working = event.rows is self.left
        if not self.in_working and isinstance(event.rows.key, int):
            self.session.active = event.rows.key
        event.rows.refresh()
        self.redraw()
        on_heading = not self.in_working and self.row is not None and self.row.snippet is None
        if event.double:
            self.action_open()
        elif on_heading and event.from_right in (2, 4):
            (self.action_reject if event.from_right == 2 else self.action_more)()

    def on_row_list_dragged(self, event: RowList.Dragged) -> None:
        target = self.type_at(event.to)
        target = None if target == event.rows.key else target
        for rows in self.lists:
            rows.set_class(not event.dropped and target is not None and rows.key == target, "-target")
        if target is not None and (row := event.rows.current):
            if event.dropped:
                self._give(row, target)
            else:
                self.curator.tell(f"Let go to move it to {self.session.state.type(target).name}.")
