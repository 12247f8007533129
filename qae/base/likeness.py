"""Which of a user's types the base model has as good as seen, so that zero-shot figures can say so."""

from collections.abc import Sequence

import numpy as np

from qae.records import type_words
from qae.text.embedding import embed
from qae.text.keywords import folded

_CLOSE = 0.65


def look_alikes(names: Sequence[str], trained: Sequence[str]) -> dict[str, list[str]]:
    """For each name that has any, the trained types that are one of its words or close in meaning, closest first."""
    if not names or not trained:
        return {}
    phrases = [type_words(name) for name in trained]
    lemmas = [folded(phrase) for phrase in phrases]
    closeness = embed([type_words(name) for name in names]) @ embed(phrases).T
    found = {}
    for name, row in zip(names, closeness, strict=True):
        own = folded(type_words(name)).split()
        if close := [trained[n] for n in np.argsort(-row) if row[n] >= _CLOSE or lemmas[n] in own]:
            found[name] = close
    return found
