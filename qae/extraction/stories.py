"""Finding wire copies of one story, so that an event that they all mention is counted once."""

import hashlib
import zlib
from collections import defaultdict
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from qae.extraction.rows import EventRow
from qae.text.keywords import folded

SKETCH_SIZE = 36
_BAND = 3
_SHINGLE = 4
_SAME_STORY = 0.55
_SAME_SENTENCE = 0.5
# Market reports repeat their wording week after week, about new events.
_MAX_DAYS_APART = 3
_MAX_COMPARED = 8
_MULTIPLIERS = np.random.default_rng(0).integers(1, 2**63, SKETCH_SIZE, dtype=np.uint64) | np.uint64(1)
_PUNCTUATION = dict.fromkeys(map(ord, ".,;:!?\"'“”‘’()"))

Sketch = NDArray[np.uint16]


def sketch(text: str) -> Sketch:
    """MinHash over runs of four words: two sketches agree in about the share of runs that the texts do."""
    words = text[:20_000].lower().translate(_PUNCTUATION).encode().split() or [b""]
    hashes = np.fromiter(map(zlib.crc32, words), dtype=np.uint64)
    for _ in range(min(_SHINGLE, len(hashes)) - 1):
        hashes = hashes[:-1] * np.uint64(1_000_003) + hashes[1:]
    least: NDArray[np.uint64] = (hashes[:, None] * _MULTIPLIERS).min(0)
    return (least >> np.uint64(24)).astype(np.uint16)


def first_copies(sketches: Sketch, days: NDArray[np.int64]) -> dict[int, int]:
    """For each document that has copies, the number of the first of them. A day of 0 is unknown."""
    earlier: dict[int, int] = {}
    for band in range(0, SKETCH_SIZE, _BAND):
        keys = sketches[:, band : band + _BAND].astype(np.int64) @ (1 << 16 * np.arange(_BAND))
        order = np.lexsort((days, keys))
        for gap in range(1, _MAX_COMPARED + 1):
            same = np.flatnonzero(keys[order[gap:]] == keys[order[:-gap]])
            a, b = order[same], order[same + gap]
            near = (np.abs(days[a] - days[b]) <= _MAX_DAYS_APART) | (days[a] * days[b] == 0)
            alike = near & ((sketches[a] == sketches[b]).mean(1) >= _SAME_STORY)
            for first, second in np.sort(np.stack([a[alike], b[alike]], axis=1)).tolist():
                earlier[second] = min(first, earlier.get(second, first))
    firsts: dict[int, int] = {}
    for later in sorted(earlier):
        firsts[later] = firsts.setdefault(earlier[later], earlier[later])
    return firsts


class Groups:
    """Gives each mention an id, which it shares with the same mention in other copies of its story."""

    def __init__(self, story_of: Callable[[str], int | None] = lambda _: None) -> None:
        self._story_of = story_of
        self._mentions: dict[tuple[int, str, str], list[tuple[set[str], set[str], str]]] = defaultdict(list)

    def id_of(self, row: EventRow) -> str:
        place = f"{row['doc_id']}\0{row['type']}\0{row['trigger']['start']}"
        own = hashlib.blake2b(place.encode(), digest_size=6).hexdigest()
        if (story := self._story_of(row["doc_id"])) is None:
            return "g" + own
        words = set(row["sentence"].lower().translate(_PUNCTUATION).split())
        known = self._mentions[story, row["type"], folded(row["trigger"]["text"])]

        def likeness(mention: tuple[set[str], set[str], str]) -> float:
            return 0 if row["doc_id"] in mention[1] else len(words & mention[0]) / len(words | mention[0])

        match = max(known, key=likeness, default=None)
        if match is None or likeness(match) < _SAME_SENTENCE:
            known.append(match := (words, set(), own))
        match[1].add(row["doc_id"])
        return "g" + match[2]
