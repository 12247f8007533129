"""Finding keywords, in all their inflections, among a sentence's words."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from qae.records import Event, EventType, Span, Words
from qae.text.inflections import forms, lemma

_TERM = re.compile(r"[^\W_]+")
_JOINERS = frozenset("-‐‑–/")


class Hit(NamedTuple):
    type: str
    keyword: str
    span: Span


@lru_cache(maxsize=200_000)
def terms(text: str) -> tuple[str, ...]:
    """Runs of letters and digits, in lower case and without accents, as the index sees them."""
    if not text.isascii():
        text = "".join(c for c in unicodedata.normalize("NFD", text) if not unicodedata.combining(c))
    return tuple(_TERM.findall(text.lower()))


def pattern(keyword: str) -> list[frozenset[str]]:
    """The forms that each word of a keyword may take."""
    return [forms(term) for term in terms(keyword)]


def folded(keyword: str) -> str:
    """A key under which a keyword and its inflections are the same."""
    return " ".join(lemma(term) for term in terms(keyword))


class KeywordMatcher:
    def __init__(self, types: Iterable[EventType]) -> None:
        self._by_first: dict[str, list[tuple[str, str, list[frozenset[str]]]]] = defaultdict(list)
        patterns = [(t.name, keyword, pattern(keyword)) for t in types for keyword in t.keywords]
        for name, keyword, wanted in sorted(patterns, key=lambda p: -len(p[2])):
            for form in wanted[0] if wanted else ():
                self._by_first[form].append((name, keyword, wanted))

    def hits(self, words: Words) -> list[Hit]:
        """Within a type, hits never overlap: the earlier, then the longer, keyword wins."""
        stream = [
            (term, at) for at, word in enumerate(words) if word not in _JOINERS for term in terms(word) or (word,)
        ]
        found = []
        taken: dict[str, int] = {}
        for position, (term, at) in enumerate(stream):
            for name, keyword, wanted in self._by_first.get(term, ()):
                run = stream[position : position + len(wanted)]
                if at < taken.get(name, 0) or len(run) < len(wanted):
                    continue
                if all(seen in allowed for (seen, _), allowed in zip(run, wanted, strict=True)):
                    taken[name] = run[-1][1] + 1
                    found.append(Hit(name, keyword, Span(at, taken[name])))
        return found

    def detect(self, sentences: Sequence[Words]) -> list[list[Event]]:
        return [[Event(hit.type, hit.span) for hit in self.hits(words)] for words in sentences]
