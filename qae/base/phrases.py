"""Cutting annotated spans, which are often whole clauses, to the phrases that a person would write."""

import re
from collections.abc import Sequence

from qae.records import Span, Words

_TIME = re.compile(
    r"""(mon|tues|wednes|thurs|fri|satur|sun|to|yester)days?|tomorrow|tonight|overnight|recently|midnight|noon
    |jan(uary)?|feb(ruary)?|march|april|may|june|july|aug(ust)?|sept?(ember)?|oct(ober)?|nov(ember)?|dec(ember)?
    |(hour|day|week|weekend|month|year|decade|night|morning|afternoon|evening|quarter)s?|century|minutes
    |spring|summer|autumn|winter|christmas|(1[5-9]|20)\d\ds?|\d+:\d\d|[ap]\.?m|utc|gmt""",
    re.VERBOSE,
)
_OPENERS = ("IN", "TO", "RP", "CC", "``", "''", ",", ":", "-LRB-")
_NOMINALS = ("NN", "PRP", "CD")
_IN_A_PHRASE = ("NN", "PRP", "CD", "JJ", "DT", "PDT", "POS", "HYPH", "$", "FW", "AFX", "ADD")
_MAX_WIDTH = 7


def noun_phrases(words: Words, tags: Sequence[str], span: Span) -> list[Span]:
    """The span's noun phrase without what hangs on it, or each of a list of them. A clause gives none."""
    start = span.start
    while start < span.end - 1 and (tags[start] in _OPENERS or tags[start].startswith("RB")):
        start += 1
    if words[start].lower() in ("more", "least", "less", "up") and start + 2 < span.end:
        start += 1 + (tags[start + 1] in _OPENERS)
    end = _phrase_end(words, tags, start, span.end)
    if end == start or (end < span.end and tags[end] in ("VBZ", "VBP", "MD")):
        return []
    if end + 1 < span.end and words[end] == "of":
        further = _phrase_end(words, tags, end + 1, span.end)
        end = further if end + 1 < further <= start + _MAX_WIDTH else end
    found = [Span(max(start, end - _MAX_WIDTH), end)]
    is_list = any(tag == "CC" for tag in tags[end : min(span.end, end + 6)])
    if end + 1 < span.end and (tags[end] == "CC" or (tags[end] == "," and is_list)):
        found += noun_phrases(words, tags, Span(end + 1, span.end))
    return found


def _phrase_end(words: Words, tags: Sequence[str], start: int, limit: int) -> int:
    """Just after the last noun of the simple phrase that starts at `start`; `start` if there is none."""
    end = start
    for at in range(start, limit):
        before_noun = end == start or tags[at - 1] in ("POS", "HYPH", "JJ")
        if (tags[at] == "DT" or tags[at] == "PRP") and not before_noun:
            break
        if tags[at].startswith(_NOMINALS) or words[at] in ("him", "them"):
            end = at + 1
        elif not (
            tags[at].startswith(_IN_A_PHRASE)
            or words[at] in ("&", "-")
            or (before_noun and at > start and tags[at] in ("VBN", "VBG", "RB", "CC", "``"))
        ):
            break
    return end


def time_phrase(words: Words, tags: Sequence[str], span: Span) -> list[Span]:
    """ "Tuesday" from "on Tuesday"; nothing from "when the talks ended"."""
    start = span.start
    while start < span.end - 1 and tags[start] in _OPENERS:
        start += 1
    end = start
    while end < span.end and not tags[end].startswith(("VB", "W", "MD", "PRP")):
        if words[end].lower() in ("after", "before", "following", "that", "while", "as", "(") and end > start:
            break
        end += 1
    end = min(end, start + _MAX_WIDTH)
    marks = [at for at in range(start, end) if _TIME.fullmatch(words[at].lower().rstrip("."))]
    if not marks:
        return []
    last = marks[-1] + 1
    if last < end and (tags[last] == "CD" or words[last] in ("ago", "later", "earlier")):
        last += 1
    return [Span(start, last)]
