"""The panel under the panes: the selected row, in full."""

from collections.abc import Sequence

from textual.content import Content
from textual.widgets import Static

from qae.curation.search import Search
from qae.curation.state import ArgumentLabel, Snippet
from qae_tui import drawing
from qae_tui.drawing import QUIET, plain


class ContextPanel(Static):
    def __init__(self) -> None:
        super().__init__(id="context", classes="box")

    def show(self, title: str, content: Content, subtitle: str = "") -> None:
        self.border_title, self.border_subtitle = plain(title), plain(subtitle)
        self.update(content, layout=False)

    def show_snippet(
        self, search: Search, snippet: Snippet, arguments: Sequence[ArgumentLabel] | None, note: str
    ) -> None:
        """The neighbouring sentences get whatever room the snippet's own leaves."""
        width, height = self.size
        room = int(max(width, 40) * max(height - 1, 2) * 0.88)
        part, moved = drawing.around(snippet, room)
        before, after, number = search.context(snippet, 2)
        spare = max(room - len(part.text), 0) // 2
        earlier, later = " ".join(before), " ".join(after)
        earlier = earlier if len(earlier) <= spare else "…" + earlier[len(earlier) - spare :].partition(" ")[2]
        later = later if len(later) <= spare else later[:spare].rpartition(" ")[0] + "…"
        own = drawing.sentence(part.text, [(part, "")], () if moved else arguments or ())
        text = Content(" ").join(c for c in (plain(earlier, QUIET), own, plain(later, QUIET)) if len(c) > 1)
        if arguments:
            text = Content("\n").join([text, drawing.fitted(drawing.roles(snippet.text, arguments), width)])
        name = snippet.doc_id if len(snippet.doc_id) < 50 else "…" + snippet.doc_id[-48:]
        self.show(f"{name} · sentence {number}" if number else f"{name} · no longer in the corpus", text, note)

    def show_examples(self, search: Search, title: str, keywords: Sequence[str], note: str) -> None:
        width, height = self.size
        each = -(-max(height, 1) // len(keywords))
        snippets = [snippet for keyword in keywords for snippet in search.snippets(keyword, each)][: max(height, 1)]
        self.show(title, Content("\n").join(drawing.in_line(snippet, width) for snippet in snippets), note)
