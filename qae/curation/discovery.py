"""Groups of event words in the corpus that no type covers, which Chan et al. leave as future work."""

from collections import defaultdict

import numpy as np
import torch
from sklearn.cluster import AgglomerativeClustering

from qae.curation.live import LiveModel
from qae.curation.search import Search
from qae.curation.state import Curation
from qae.curation.views import Cluster
from qae.curation.words import WordTable
from qae.text.embedding import embed
from qae.text.inflections import lemma, names_an_action
from qae.text.keywords import KeywordMatcher

_WORDS = 450
_CLUSTERS = 30
_KEYWORDS = 6
_MAX_DISTANCE = 0.58
# Verbs of reporting, aspect and grammar: events to a linguist, but never the ones that an analyst counts.
_EMPTY = """say tell add ask call note state comment report announce confirm describe explain show make take get give
    go come put keep let use know think believe see look seem appear want need like try expect include continue
    remain become begin start end follow lead cause happen occur find help allow hold set bring mean feel base
    provide receive involve consider accord refer relate name work turn leave"""


@torch.inference_mode()
def discover(live: LiveModel, sample: WordTable, search: Search, curation: Curation) -> list[Cluster]:
    """Best first: a group ranks by how often its words occur, and how surely they are events when they do."""
    taken = torch.zeros(len(sample), dtype=torch.bool)
    for fitted in live.types.values():
        taken |= (fitted.probabilities(sample) >= live.threshold).cpu()
    rows = defaultdict(list)
    for row, word in enumerate(sample.words):
        if word.islower() and len(word) > 2:
            rows[lemma(word)].append(row)
    known = KeywordMatcher(curation.definitions)
    words = [
        word
        for word, some in rows.items()
        if word not in _EMPTY.split() and names_an_action(word) and not known.hits((word,))
        if taken[some].float().mean() < 0.5
    ]
    words = sorted(words, key=lambda word: -len(rows[word]))[: 4 * _WORDS]
    eventive = _as_own_types(live, sample, {word: rows[word] for word in words})
    weights = {word: eventive[word] ** 2 * float(np.log1p(len(rows[word]))) for word in words}
    words = sorted((word for word in words if eventive[word] > 0.4), key=lambda word: -weights[word])[:_WORDS]
    if len(words) < 2:
        return []
    # Alike both in the corpus's use of them and out of context.
    used = torch.nn.functional.normalize(torch.stack([sample.vectors[rows[word]].mean(0) for word in words]))
    vectors = np.concatenate([used.cpu().numpy(), embed(words)], axis=1)
    clustering = AgglomerativeClustering(None, metric="cosine", linkage="average", distance_threshold=_MAX_DISTANCE)
    groups = defaultdict(list)
    for word, label in zip(words, clustering.fit_predict(vectors), strict=True):
        groups[label].append(word)
    best = sorted((group[:_KEYWORDS] for group in groups.values()), key=lambda g: -sum(weights[word] for word in g))
    return [Cluster(tuple(group), sum(map(search.count, group))) for group in best[:_CLUSTERS] if len(group) > 1]


def _as_own_types(live: LiveModel, sample: WordTable, rows: dict[str, list[int]]) -> dict[str, float]:
    """How surely each word's occurrences trigger a type that is named after the word."""
    queries = live.triggers.query_vectors([(word,) for word in rows]) if rows else ()
    return {
        word: float(live.triggers.match(sample.last[some], query[None]).sigmoid().mean())
        for (word, some), query in zip(rows.items(), queries, strict=True)
    }
