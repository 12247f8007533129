"""Words with their offsets."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass

from qae.records import Span, Words

_LETTERS = r"(?:[^\W_]|[\u0300-\u036f])"
_WORD = re.compile(
    rf"""(?:[A-Za-z]\.){{2,}}                 # U.S.
      | \d+(?:[.,:]\d+)+                      # 1,000.5 and 10:30
      | [A-Za-z]{{1,6}}(?=n['’]t\b) | n['’]t\b
      | ['’](?:s|re|ve|ll|d|m)\b
      | {_LETTERS}+
      | [^\s\x00-\x1f\x7f]""",
    re.VERBOSE,
)


@dataclass(frozen=True, slots=True)
class Tokens:
    """The words of a text, and where each starts and ends in it, in code points."""

    words: Words
    starts: tuple[int, ...]
    ends: tuple[int, ...]

    def characters(self, span: Span) -> tuple[int, int]:
        return self.starts[span.start], self.ends[span.end - 1]

    def covering(self, start: int, end: int) -> Span:
        """The words that a range of characters touches."""
        return Span(bisect_right(self.ends, start), bisect_left(self.starts, end))


def tokenize(text: str) -> Tokens:
    found = list(_WORD.finditer(text))
    return Tokens(tuple([m[0] for m in found]), tuple([m.start() for m in found]), tuple([m.end() for m in found]))


_CONTROLS = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]+")


def without_controls(text: str) -> str:
    """A space for each control character, so that offsets hold."""
    return _CONTROLS.sub(lambda run: " " * len(run[0]), text)


def one_line(text: str) -> str:
    """Text that is safe to show: each run of white space and control characters becomes one space."""
    return _CONTROLS.sub(" ", text).strip()
