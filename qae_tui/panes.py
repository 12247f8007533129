"""The rows of the workbench's panes."""

import textwrap
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

from textual.content import Content

from qae.curation.state import CuratedType, Snippet
from qae.curation.views import Cluster
from qae.text.tokens import one_line
from qae_tui import drawing
from qae_tui.drawing import QUIET, plain, spread
from qae_tui.session import Session
from qae_tui.widgets.row_list import Place, Row

if TYPE_CHECKING:
    from qae.curation.suggestions import Suggestion

PAGE = 3
JUDGED = ""
"""Stands as the keyword of the judged snippets that no keyword's page shows."""


@dataclass
class TypePane:
    """How a type is being looked at. None of this is saved."""

    place: Place = field(default_factory=Place)
    lengths: dict[str, int] = field(default_factory=lambda: defaultdict(lambda: PAGE))
    folded: set[str] = field(default_factory=set)


@dataclass
class Working:
    """The left pane holds suggestions for a type, discovered clusters, or the hits of a search."""

    title: str = "Working pane"
    message: str = "s finds keywords like the type's. D discovers types. / searches."
    similar_to: int | None = None
    suggestions: Sequence["Suggestion"] = ()
    clusters: Sequence[Cluster] = ()
    query: str = ""
    length: int = 40
    place: Place = field(default_factory=Place)


def text_rows(text: str, width: int, style: str = QUIET, lines: int = 20) -> list[Row]:
    wrapped = textwrap.wrap(one_line(text), max(width - 4, 10), max_lines=lines, placeholder="…")
    return [Row(partial(lambda line, _: plain(line, style), line)) for line in wrapped]


def _snippet_row(session: Session, curated: CuratedType | None, keyword: str | None, snippet: Snippet) -> Row:
    def draw(width: int) -> Content:
        judgement = curated.judgement(snippet) if curated else None
        if keyword is None:
            return Content.assemble(drawing.verdict(judgement), drawing.in_line(snippet, width - 1))
        score = session.view(curated.id).scores.get(snippet) if curated else None
        line = drawing.in_line(judgement.snippet if judgement else snippet, width - 7)
        line = line.stylize("dim") if judgement and not judgement.accepted else line
        return Content.assemble(" ", drawing.verdict(judgement), " ", drawing.score(score), " ", line)

    return Row(draw, keyword, snippet)


def _heading(keyword: str, folded: bool, shown: int, total: int, width: int) -> Content:
    name = plain(keyword, "bold") if keyword else plain("judged", "italic")
    count = f"{min(shown, total)} of {total:,}" if total else "not in the corpus"
    buttons = (" + −" if keyword else " +  ", "$primary")
    right = Content.assemble((f"{total:,}" if folded else count, QUIET if total else "$warning"), buttons)
    return spread(Content.assemble("▸ " if folded else "▾ ", name), right, width)


def type_rows(session: Session, curated: CuratedType, pane: TypePane, width: int) -> list[Row]:
    advice = session.view(curated.id).advice
    rows = text_rows(curated.definition.description, width, f"italic {QUIET}", lines=2)
    rows += text_rows(f"→ {advice}", width, "$warning", lines=2) if advice else []
    if not curated.keywords:
        rows += text_rows("No keywords yet. Press a to type some, or s for suggestions.", width)
    hidden, listed = session.state.audit_texts, set()
    for keyword in (*curated.keywords, JUDGED):
        length = 0 if keyword in pane.folded else pane.lengths[keyword]
        if keyword == JUDGED:
            snippets = [j.snippet for j in reversed(curated.judgements) if j not in listed]
            total, snippets = len(snippets), snippets[:length]
            if not total:
                break
        else:
            total = session.search.count(keyword)
            snippets = [s for s in session.search.snippets(keyword, length + 5) if s.text not in hidden][:length]
            listed |= {curated.judgement(snippet) for snippet in snippets}
        rows.append(Row(partial(_heading, keyword, keyword in pane.folded, len(snippets), total), keyword))
        rows += [_snippet_row(session, curated, keyword, snippet) for snippet in snippets]
    return rows


def working_rows(session: Session, working: Working, active: CuratedType | None, width: int) -> list[Row]:
    types = session.state.types
    if working.query:
        snippets = session.search.snippets(working.query, working.length)
        rows = [_snippet_row(session, active, None, s) for s in snippets if s.text not in session.state.audit_texts]
    elif working.clusters:
        taken = {keyword for curated in types for keyword in curated.keywords}
        rows = [Row(partial(_cluster, c), cluster=c) for c in working.clusters if not taken.intersection(c.keywords)]
    else:
        done = {word for t in types if t.id == working.similar_to for word in (*t.keywords, *t.rejected)}
        rows = [Row(partial(_suggestion, s), s.keyword) for s in working.suggestions if s.keyword not in done]
    return rows or text_rows(working.message, width)


def _suggestion(suggestion: "Suggestion", width: int) -> Content:
    return spread(
        plain(suggestion.keyword), Content(f"{suggestion.sources} {suggestion.count:>4,}").stylize(QUIET), width
    )


def _cluster(cluster: Cluster, width: int) -> Content:
    words = Content.assemble(plain(cluster.keywords[0], "bold"), " ", plain(" ".join(cluster.keywords[1:]), QUIET))
    return spread(words, plain(f"{cluster.count:,}", QUIET), width)
