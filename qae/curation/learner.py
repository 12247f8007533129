"""One type's live classifier: a Gaussian process whose prior is the base model and the keywords.

With no judgements it is its prior. Each judgement then moves the words that are like the judged one,
in meaning, lemma and context, and leaves the rest alone, so few judgements cannot make it forget.
It needs no unjudged text, and its scores are probabilities, so one threshold serves every type.
The weights of the prior and the kernel were chosen by simulation: see docs/results.md.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

import torch
from torch import Tensor

from qae.curation.state import CuratedType
from qae.curation.words import WordTable
from qae.models.queries import type_query
from qae.models.triggers.fast import FastTriggers
from qae.records import EventType

# For calibrated scores, F1 is highest at half of the best F1, and that is about 0.5 on news.
THRESHOLD = 0.25
_LOWEST_LOGIT = -14.0
_NEWTON_STEPS = 7
_SLICE = 2048


class Points(NamedTuple):
    """Words as one type sees them. Each tensor has a row for each word."""

    prior: Tensor
    vectors: Tensor
    contexts: Tensor
    lemmas: Tensor
    is_keyword: Tensor

    def take(self, rows: Tensor | slice | list[int]) -> "Points":
        return Points(*(column[rows] for column in self))


def joined(parts: Sequence[Points]) -> Points:
    return Points(*map(torch.cat, zip(*parts, strict=True)))


class Prior:
    """What a type's name, description and keywords say before any judgement."""

    def __init__(self, base: FastTriggers, curated: CuratedType) -> None:
        self._base, self.definition, self.rejected = base, curated.definition, curated.rejected
        asked = [self.definition, EventType(curated.name), *map(EventType, curated.keywords or [curated.name])]
        self._queries = base.query_vectors([*map(type_query, asked)])
        self._known: WeakKeyDictionary[WordTable, Points] = WeakKeyDictionary()

    def points(self, table: WordTable) -> Points:
        if table not in self._known:
            logits = self._base.match(table.last, self._queries).clamp(min=_LOWEST_LOGIT)
            is_keyword, is_rejected = torch.zeros(2, len(table), device=logits.device)
            is_rejected[list(table.hits(self.rejected))] = 1
            is_keyword[list(table.hits(self.definition.keywords))] = 1
            whole, by_name, by_keyword = logits[:, 0], logits[:, 1], logits[:, 2:].amax(1)
            prior = 0.42 * whole + 0.05 * by_name + 0.2 * by_keyword - 2.5 * is_rejected * (1 - is_keyword)
            # So far it passes the threshold where the base model would. Keywords raise the bar for other words.
            prior = prior + math.log(THRESHOLD / (1 - THRESHOLD))
            if self.definition.keywords:
                prior = prior + 2 * is_keyword + 0.12 * self._base.bias(table.last)[:, 0]
            self._known[table] = Points(prior, table.vectors, table.contexts, table.lemmas, is_keyword)
        return self._known[table]


def kernel(a: Points, b: Points) -> Tensor:
    """[a, b]: how far a surprise about one word carries over to another."""
    cosine, context = a.vectors @ b.vectors.T, a.contexts @ b.contexts.T
    near = (2.4 * (cosine - 1)).exp()
    same_lemma, both_keywords = a.lemmas[:, None] == b.lemmas, a.is_keyword[:, None] * b.is_keyword
    return 0.5 + 3.3 * cosine + near * (6 + 0.7 * context) + 2.3 * context + 0.45 * same_lemma + 0.35 * both_keywords


class Posterior:
    """Laplace's approximation, found by Newton's method."""

    def __init__(self, judged: Points, accepted: Tensor) -> None:
        self.judged, self.accepted = judged, accepted
        covariance, logits = kernel(judged, judged), judged.prior
        for step in range(_NEWTON_STEPS):
            p = logits.sigmoid()
            # Far from the answer a full step overshoots, so the first ones are damped.
            curvature = (p * (1 - p)).clamp(min=0.1 if step < 3 else 1e-3)
            self._factor = torch.linalg.cholesky(covariance + torch.diag(1 / curvature))
            surprise = logits - judged.prior + (accepted - p) / curvature
            self._weights = torch.cholesky_solve(surprise[:, None], self._factor)[:, 0]
            logits = judged.prior + covariance @ self._weights

    def probabilities(self, points: Points) -> Tensor:
        # In slices that fit a CPU's cache.
        starts = range(0, max(len(points.prior), 1), _SLICE) if points.prior.is_cpu else None
        parts = [points.take(slice(at, at + _SLICE)) for at in starts] if starts else [points]
        return torch.cat([part.prior + kernel(part, self.judged) @ self._weights for part in parts]).sigmoid()

    def covariance(self, points: Points) -> Tensor:
        """[points, points]: what is still unknown about their logits."""
        shared = kernel(self.judged, points)
        return kernel(points, points) - shared.T @ torch.cholesky_solve(shared, self._factor)

    def before(self, latest: int) -> "Posterior":
        """As it was without the latest judgements."""
        return Posterior(self.judged.take(slice(-latest)), self.accepted[:-latest])
