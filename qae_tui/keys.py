"""The one table of keys. Bindings, the footer, help, the palette and docs/keys all come from it.

Only plain letters: tmux and terminals swallow many control and alt chords.
"""

from dataclasses import dataclass

from textual.binding import Binding, BindingType


@dataclass(frozen=True)
class Key:
    keys: str
    """Textual's names for them, with commas between."""
    shown: str
    action: str
    help: str
    footer: str = ""
    """Its name in the footer, if it has a place there."""


_JUMP = Key(",".join("123456789"), "1-9", "", "Go to that type")
_UNDO = (Key("u", "u", "undo", "Undo, even after a restart", "Undo"), Key("U", "U", "redo", "Redo"))
_HELP = Key("question_mark", "?", "help", "Show the keys", "Help")
_BACK = Key("escape,q", "Esc", "back", "Go back", "Back")
_SELECT = (
    Key("left,h", "← h", "step(-1)", "Select the word to the left"),
    Key("right,l", "→ l", "step(1)", "Select the word to the right"),
    Key("shift+left,H", "H", "extend(-1)", "Extend the selection to the left"),
    Key("shift+right,L", "L", "extend(1)", "Extend the selection to the right"),
)
_SELECTING = Key("", "hlHL", "", "", "Select")

KEYS: dict[str, tuple[Key, ...]] = {
    "Workbench": (
        Key("n", "n", "new_type", "New type", "New"),
        Key("a", "a", "add_keywords", "Add keywords", "Add"),
        Key("s", "s", "find_similar", "Find similar keywords", "Similar"),
        Key("space", "Space", "accept", "Accept a snippet, or clear that"),
        Key("x,minus,delete", "x", "reject", "Reject a snippet or suggestion, or remove a keyword", "Reject"),
        Key("plus,equals_sign", "+", "more", "More snippets", "More"),
        Key("m", "m", "move", "Move a keyword or snippet to another type, or drag it there", "Move"),
        Key("v", "v", "review", "Review queue: judge what teaches the model most", "Review"),
        *_UNDO,
        Key("enter", "Enter", "open", "Accept a suggestion, fold a keyword, or read round a snippet"),
        Key("e", "e", "arguments", "Edit a snippet's arguments", "Arguments"),
        Key("slash", "/", "search", "Search the corpus", "Search"),
        Key("D", "D", "discover", "Discover types that are not covered yet", "Discover"),
        Key("A", "A", "audit", "Audit: measure accuracy on a random sample", "Audit"),
        Key("T", "T", "train", "Train a model in the background, or watch it", "Train"),
        Key("r", "r", "rename", "Rename the type"),
        Key("d", "d", "describe", "Describe the type"),
        Key("o", "o", "roles", "Set the type's roles"),
        Key("M", "M", "merge", "Merge the type into another"),
        Key("X", "X", "delete_type", "Delete the type"),
        Key("up,k", "↑ k", "row(-1)", "Row up"),
        Key("down,j", "↓ j", "row(1)", "Row down"),
        Key("pageup", "PgUp", "row(-10)", "Ten rows up"),
        Key("pagedown", "PgDn", "row(10)", "Ten rows down"),
        Key("left,h", "← h", "pane(-1)", "Pane to the left"),
        Key("right,l", "→ l", "pane(1)", "Pane to the right"),
        Key("tab", "Tab", "swap", "Between the working pane and the type"),
        _JUMP,
        Key("colon", ":", "app.command_palette", "Command palette", "Commands"),
        _HELP,
        Key("q", "q", "app.quit", "Quit. Everything is already saved", "Quit"),
    ),
    "Review": (
        Key("y,space", "y", "answer(True)", "Yes: the selection is a trigger of this type", "Yes"),
        Key("n,x", "n", "answer(False)", "No", "No"),
        Key("m", "m", "other_type", "It is a trigger of another type", "Other type"),
        Key("s", "s", "skip", "Skip it", "Skip"),
        _SELECTING,
        *_UNDO,
        Key("e", "e", "arguments", "Yes, and edit its arguments", "Arguments"),
        Key("a", "a", "add_keyword", "Add the keyword that was offered"),
        *_SELECT,
        _JUMP,
        _HELP,
        _BACK,
    ),
    "Reading": (
        Key("space", "Space", "mark", "Mark the selection as a trigger of this type, or clear that", "Mark trigger"),
        Key("m", "m", "other_type", "Mark it as a trigger of another type", "Other type"),
        _SELECTING,
        Key("up,k", "↑ k", "sentence(-1)", "The sentence before"),
        Key("down,j", "↓ j", "sentence(1)", "The next sentence"),
        *_SELECT,
        *_UNDO,
        _HELP,
        _BACK,
    ),
    "Arguments": (
        Key("enter", "Enter", "confirm", "They are right as shown: save them and go back", "Confirm"),
        Key("space,a", "Space", "add", "Add the selection under the chosen role", "Add"),
        Key("x,delete", "x", "remove", "Remove the role's argument at the selection, or else its last", "Remove"),
        Key("", "jk", "", "", "Role"),
        _SELECTING,
        Key("up,k", "↑ k", "role(-1)", "The role above"),
        Key("down,j", "↓ j", "role(1)", "The role below"),
        *_SELECT,
        *_UNDO,
        _HELP,
        _BACK,
    ),
    "Audit": (
        Key("y", "y", "answer(True)", "Precision: the prediction is right", "Yes"),
        Key("n,x", "n", "answer(False)", "Precision: it is wrong", "No"),
        Key("tab", "Tab", "swap", "Between judging predictions and reading sentences", "Precision/recall"),
        Key("space", "Space", "mark", "Recall: mark the selection as a trigger, or clear that", "Mark"),
        Key("enter", "Enter", "finish", "Recall: every trigger in this sentence is marked", "Next"),
        *_SELECT,
        *_UNDO,
        _HELP,
        _BACK,
    ),
    "Training": (Key("T,enter", "T", "start", "Start training", "Start"), _HELP, _BACK),
}


def bindings(screen: str) -> list[BindingType]:
    found: list[BindingType] = [Binding(k.keys, k.action, k.help, show=False) for k in KEYS[screen] if k.action]
    if _JUMP in KEYS[screen]:
        found += [Binding(digit, f"jump({digit})", show=False) for digit in _JUMP.keys.split(",")]
    return found
