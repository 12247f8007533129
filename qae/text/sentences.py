"""Sentence splitting that needs no downloaded data."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import Any

# A longer "sentence" is a table or a dump. It is split at a space, so that no word is lost.
MAX_SENTENCE = 4000

_ABBREVIATIONS = """mr mrs ms dr prof sr jr st gen col lt sgt capt cmdr maj adm rep sen gov pres rev hon
    inc corp co ltd bros dept univ vs v approx est fig mt ft ave blvd e.g i.e a.m p.m u.s u.k u.n u.s.a d.c
    jan feb apr jun jul aug sep sept oct nov dec calif fla va"""
_PARAGRAPH_BREAK = re.compile(r"\n[^\S\n]*\n|\n(?=#{1,6} |[-*•] )|\u2029")
_LINE = re.compile(r"[^\n]+")
# Hard wrapping stays within this many columns, and fills more than half of them.
_WIDEST_WRAP = 132


@cache
def _punkt() -> Any:
    from nltk.tokenize.punkt import PunktParameters, PunktSentenceTokenizer

    parameters = PunktParameters()
    parameters.abbrev_types = set(_ABBREVIATIONS.split())
    return PunktSentenceTokenizer(parameters)


# Punkt knows straight quotes and plain spaces only. Each stand-in is one character, so offsets hold.
_PLAIN = str.maketrans("“”‘’", "\"\"''") | dict.fromkeys([*range(9), *range(14, 32), 127, 0xA0, 0x202F, 0x2009], 32)


def sentence_spans(text: str) -> Iterator[tuple[int, int]]:
    """Where each sentence starts and ends, in code points."""
    text = text.translate(_PLAIN).replace("\r\n", " \n").replace("\r", "\n")
    for block_start, block_end in _blocks(text):
        for start, end in _punkt().span_tokenize(text[block_start:block_end]):
            yield from _bounded(text, block_start + start, block_start + end)


def _blocks(text: str) -> Iterator[tuple[int, int]]:
    """Paragraphs, and lines that stand alone: headlines have no full stop for Punkt to find."""
    start = 0
    for end in [*(m.start() for m in _PARAGRAPH_BREAK.finditer(text)), len(text)]:
        lines = list(_LINE.finditer(text, start, end))
        widest = max((len(line[0]) for line in lines), default=0)
        margin = min((_indent(line[0]) for line in lines), default=0)
        for line, following in pairwise(lines):
            opening = following[0].split(maxsplit=1)
            if not opening or opening[0][0].islower():
                continue
            is_indented = _indent(following[0]) > margin + 1
            # A wrapped line ends only because the next word would not have fitted.
            if is_indented or widest > _WIDEST_WRAP or len(line[0]) + len(opening[0]) < 0.7 * widest:
                yield start, line.end()
                start = line.end()
        yield start, end
        start = end


def _indent(line: str) -> int:
    return len(line[: len(line) - len(line.lstrip())].expandtabs())


def _bounded(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    while start < end:
        stop = end
        if end - start > MAX_SENTENCE:
            space = text.rfind(" ", start + 1, start + MAX_SENTENCE)
            stop = space if space > 0 else start + MAX_SENTENCE
        piece = text[start:stop]
        if any(map(str.isalnum, piece)):
            yield stop - len(piece.lstrip()), start + len(piece.rstrip())
        start = stop
