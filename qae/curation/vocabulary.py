"""The corpus's own words and phrases, folded by lemma, with their vectors. Cached beside the index."""

from collections import Counter
from dataclasses import dataclass
from itertools import islice, pairwise

import numpy as np
from numpy.typing import NDArray

from qae.files import replacing
from qae.text.embedding import embed
from qae.text.inflections import can_be_verb, lemma, names_an_action
from qae.text.stopwords import is_content
from qae.text.tokens import tokenize
from qae_store.index import CorpusIndex

_SAMPLE = 60_000
_MAX_WORDS = 9000
_MAX_PHRASES = 2500
_PARTICLES = frozenset({"down", "up", "off", "out", "over", "back", "away"})


@dataclass(frozen=True)
class Vocabulary:
    entries: list[str]
    vectors: NDArray[np.float32]


def load_vocabulary(index: CorpusIndex, version: str) -> Vocabulary:
    path = index.path.with_suffix(".vocabulary.npz")
    if path.is_file():
        with np.load(path) as saved:
            if saved["version"] == version:
                return Vocabulary(saved["entries"].tolist(), saved["vectors"].astype(np.float32))
    entries = _entries(index) or ["event"]
    vectors = embed(entries).astype(np.float16)
    with replacing(path) as fresh:
        np.savez(fresh, version=version, entries=entries, vectors=vectors)
    return Vocabulary(entries, vectors.astype(np.float32))


def _entries(index: CorpusIndex) -> list[str]:
    """Capitalised words are left out, and with them names. A phrase is two words that keep company."""
    seen: Counter[str] = Counter()
    pairs: Counter[tuple[str, str]] = Counter()
    for sentence in islice(index.shuffled(0), _SAMPLE):
        words = tokenize(sentence.text).words
        plain = [w if w.isalpha() and w.islower() and len(w) < 30 else "" for w in words if w != "-"]
        seen.update(filter(None, plain))
        pairs.update((a, b) for a, b in pairwise(plain) if is_content(a) and (b in _PARTICLES or is_content(b)))
    counts: Counter[str] = Counter()
    for word, count in seen.most_common(3 * _MAX_WORDS):
        if len(word) > 2 and is_content(word) and is_content(lemma(word)) and names_an_action(word):
            counts[lemma(word)] += count
    phrases: Counter[str] = Counter()
    for (first, second), count in pairs.items():
        if count > 1 and second in _PARTICLES and can_be_verb(first) and count > 0.05 * seen[first]:
            phrases[f"{lemma(first)} {second}"] += count
        elif count > 1 and lemma(second) in counts and count > 0.08 * min(seen[first], seen[second]):
            phrases[f"{first} {lemma(second)}"] += count
    return [entry for entry, _ in counts.most_common(_MAX_WORDS) + phrases.most_common(_MAX_PHRASES)]
