"""What a curator should do next for a type, in a line."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations

from qae.curation.state import CuratedType, Curation
from qae.text.keywords import KeywordMatcher, folded

_ENOUGH = 50
_MIN_JUDGED = 5
_MOSTLY_WRONG = 0.2
_CLASH = 0.5


def advice(curated: CuratedType, clash: str, settled: bool) -> str:
    """`settled` says that the latest judgements have hardly changed what the model finds."""
    judged, accepted = len(curated.judgements), sum(j.accepted for j in curated.judgements)
    if clash:
        return f"Clashes with {clash}: they find the same words. Merge them (M), or judge (v)."
    if settled:
        return "More judging has stopped helping. Add keywords (s), audit (A) or train (T)."
    if wrong := mostly_wrong(curated):
        keyword, right, count = wrong[0]
        return f"“{keyword}” is mostly wrong: {right} of {count} right. Remove it (x), or judge on."
    if judged >= 10 and not accepted:
        return "Nothing accepted yet. Search (/) for a true example."
    if len(curated.keywords) < 3:
        return "Add keywords: s suggests some." if curated.keywords else ""
    return f"Judge snippets (v): {judged} of about {_ENOUGH}." if judged < _ENOUGH else "Still learning. Judge on (v)."


def mostly_wrong(curated: CuratedType) -> list[tuple[str, int, int]]:
    """Keywords with their accepted and judged snippets, worst first."""
    matcher = KeywordMatcher([curated.definition])
    verdicts = Counter(
        (hit.keyword, judgement.accepted)
        for judgement in curated.judgements
        for hit in matcher.hits(judgement.snippet.words)
        if hit.span.overlaps(judgement.snippet.span)
    )
    rows = [(k, verdicts[k, True], verdicts[k, True] + verdicts[k, False]) for k in curated.keywords]
    wrong = [row for row in rows if row[2] >= _MIN_JUDGED and row[1] <= _MOSTLY_WRONG * row[2]]
    return sorted(wrong, key=lambda row: row[1] / row[2])


def clashes(curation: Curation, found: Sequence[set[int]]) -> dict[int, str]:
    """For each type that has one, a type that shares a keyword or most of its finds. `found` is by type."""
    result = {}
    for (first, ours), (second, theirs) in combinations(zip(curation.types, found, strict=True), 2):
        shared = {*map(folded, first.keywords)} & {*map(folded, second.keywords)}
        if shared or len(ours & theirs) >= max(_MIN_JUDGED, _CLASH * min(len(ours), len(theirs))):
            result[first.id], result[second.id] = second.name, first.name
    return result
