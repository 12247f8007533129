"""Styled text. Everything is built as `Content`, so that corpus text is never read as markup."""

from collections.abc import Iterable, Sequence

from rich.cells import cell_len, set_cell_size
from textual.content import Content

from qae.curation.state import ArgumentLabel, Judgement, Snippet
from qae.text.tokens import one_line

TRIGGER = "bold $accent"
QUIET = "$secondary"


def plain(text: str, style: str = "") -> Content:
    return Content(one_line(text)).stylize(style) if style else Content(one_line(text))


def fitted(content: Content, width: int) -> Content:
    return content.truncate(max(width, 0), ellipsis=True, pad=True) if content.cell_length != width else content


def spread(left: Content, right: Content, width: int) -> Content:
    """`left` gives way to `right`."""
    return fitted(left, width - right.cell_length - 1) + " " + right


def verdict(judgement: Judgement | None) -> Content:
    if judgement is None:
        return Content(" ")
    return Content("✓").stylize("bold $success") if judgement.accepted else Content("✗").stylize("bold $error")


def score(value: float | None) -> Content:
    return Content("   " if value is None else f"{min(value, 0.99):.2f}"[1:]).stylize(QUIET)


def in_line(snippet: Snippet, width: int) -> Content:
    """The trigger in as much of its sentence as fits. Triggers line up in a column."""
    room = max((width - 8) * 2 // 5, 1)
    before = snippet.text[max(0, snippet.start - room - 1) : snippet.start]
    if cell_len(before) > room:
        before = "…" + set_cell_size(before[::-1], room - 1)[::-1]
    padding = " " * (room - cell_len(before))
    return fitted(
        Content.assemble(padding + before, (snippet.trigger, TRIGGER), snippet.text[snippet.end :][:width]), width
    )


def sentence(
    text: str,
    triggers: Iterable[tuple[Snippet, str]] = (),
    arguments: Iterable[ArgumentLabel] = (),
    selected: Snippet | None = None,
) -> Content:
    """A sentence with its triggers (each with an optional label), its arguments, and a selection in brackets."""
    content = Content(text)
    inserts: list[tuple[int, Content]] = []
    if selected is not None:
        inserts += [(selected.start, Content("[").stylize(TRIGGER)), (selected.end, Content("]").stylize(TRIGGER))]
    for argument in arguments:
        content = content.stylize("underline", argument.start, argument.end)
    for trigger, label in triggers:
        content = content.stylize(TRIGGER, trigger.start, trigger.end)
        inserts += [(trigger.end, plain(f"‹{label}›", "$success"))] if label else []
    if selected is not None:
        content = content.stylize("bold $background on $accent", selected.start, selected.end)
    parts, at = [], 0
    for position, insert in sorted(inserts, key=lambda item: item[0]):
        parts += [content[at:position] if position > at else Content(""), insert]
        at = position
    return Content("").join([*parts, content[at:] if at < len(text) else Content("")])


def roles(text: str, arguments: Sequence[ArgumentLabel]) -> Content:
    return Content("   ").join(
        Content.assemble(plain(a.role, "$primary"), " ", text[a.start : a.end]) for a in arguments
    )


def around(snippet: Snippet, characters: int) -> tuple[Snippet, int]:
    """The part of a long sentence that is near its trigger, and how far the offsets moved."""
    if len(snippet.text) <= characters:
        return snippet, 0
    start = max(0, min(snippet.start - characters // 2, len(snippet.text) - characters))
    text = ("…" + snippet.text[start + 1 :] if start else snippet.text)[:characters] + "…"
    return Snippet(text, snippet.start - start, snippet.end - start), start
