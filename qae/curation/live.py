"""The live model: a classifier for each type on the base model's word vectors, refitted in milliseconds."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self
from weakref import WeakKeyDictionary

import torch
from torch import Tensor

from qae.curation.learner import THRESHOLD, Points, Posterior, Prior, joined
from qae.curation.state import CuratedType, Curation, Snippet
from qae.curation.words import WordTable, read_words
from qae.models.model import EventModel
from qae.models.triggers.fast import FastTriggers
from qae.records import Event, EventType, Span, Words
from qae.text.keywords import KeywordMatcher

_MAX_SNIPPETS = 5000
_SENTENCES_AT_ONCE = 2000
_LISTING = frozenset({",", ";", "and", "or", "/"})


@dataclass(frozen=True)
class Fitted:
    curated: CuratedType
    prior: Prior
    posterior: Posterior
    _known: WeakKeyDictionary[WordTable, Tensor] = field(default_factory=WeakKeyDictionary)

    def probabilities(self, table: WordTable) -> Tensor:
        if table not in self._known:
            self._known[table] = self.posterior.probabilities(self.prior.points(table))
        return self._known[table]

    @cached_property
    def _phrases(self) -> KeywordMatcher:
        accepted = (j.snippet.trigger for j in self.curated.judgements if j.accepted and j.snippet.span.width > 1)
        return KeywordMatcher([EventType("", keywords=(*self.curated.keywords, *accepted))])

    def extent(self, words: Words, at: int) -> Span:
        """A trigger is one word, unless that is part of a keyword or of a phrase that was accepted."""
        word = Span(at, at + 1)
        return next((hit.span for hit in self._phrases.hits(words) if word.within(hit.span)), word)


class LiveModel:
    threshold = THRESHOLD

    def __init__(self, base: EventModel) -> None:
        assert isinstance(base.triggers, FastTriggers)
        self.triggers = base.triggers
        self.types: dict[int, Fitted] = {}
        self._snippets: dict[Snippet, WordTable] = {}

    @torch.inference_mode()
    def fit(self, curation: Curation) -> Self:
        """Only the types that have changed are fitted again."""
        self.types = {curated.id: self._fitted(curated) for curated in curation.types}
        return self

    def _fitted(self, curated: CuratedType) -> Fitted:
        known = self.types.get(curated.id)
        if known and known.curated == curated:
            return known
        same_words = known and (known.prior.definition, known.prior.rejected) == (curated.definition, curated.rejected)
        prior = known.prior if known and same_words else Prior(self.triggers, curated)
        judged = self._points(prior, [judgement.snippet for judgement in curated.judgements])
        accepted = judged.prior.new_tensor([judgement.accepted for judgement in curated.judgements])
        return Fitted(curated, prior, Posterior(judged, accepted))

    def _points(self, prior: Prior, snippets: Sequence[Snippet]) -> Points:
        """A snippet stands as the word of its span that the prior thinks most of."""
        if len(self._snippets) > _MAX_SNIPPETS + len(snippets):
            self._snippets = {s: self._snippets[s] for s in snippets if s in self._snippets}
        new = [snippet for snippet in dict.fromkeys(snippets) if snippet not in self._snippets]
        table = read_words(self.triggers.encoder, [s.words for s in new], [[s.span] for s in new])
        self._snippets |= {snippet: table.part(n, snippet.span) for n, snippet in enumerate(new)}
        spans = [prior.points(self._snippets[snippet]) for snippet in snippets]
        heads = [span if len(span.prior) == 1 else span.take([int(span.prior.argmax())]) for span in spans]
        return joined(heads or [prior.points(table)])

    def read(self, sentences: Sequence[Words]) -> WordTable:
        return read_words(self.triggers.encoder, sentences)

    @torch.inference_mode()
    def scores(self, type_id: int, snippets: Sequence[Snippet]) -> list[float]:
        fitted = self.types[type_id]
        return fitted.posterior.probabilities(self._points(fitted.prior, snippets)).tolist()

    @torch.inference_mode()
    def detect(
        self, sentences: Sequence[Words], names: Sequence[str] | None = None, threshold: float | None = None
    ) -> list[list[Event]]:
        events: list[list[Event]] = []
        for start in range(0, len(sentences), _SENTENCES_AT_ONCE):
            table = self.read(sentences[start : start + _SENTENCES_AT_ONCE])
            found: list[list[Event]] = [[] for _ in table.sentences]
            for fitted in self.types.values():
                if names is None or fitted.curated.name in names:
                    cut = self.threshold if threshold is None else threshold
                    for n, event in decoded(fitted, table, fitted.probabilities(table), cut):
                        found[n].append(event)
            events += [sorted(some, key=lambda event: event.trigger) for some in found]
        return events


def decoded(fitted: Fitted, table: WordTable, probabilities: Tensor, threshold: float) -> list[tuple[int, Event]]:
    """Events with their sentences' numbers. Words that are next to each other, or nearly, are one trigger."""
    found: list[tuple[int, Event]] = []
    rows = (probabilities >= threshold).nonzero()[:, 0]
    for row, score in zip(rows.tolist(), probabilities[rows].tolist(), strict=True):
        n, words = table.owners[row], table.sentences[table.owners[row]]
        span = fitted.extent(words, table.positions[row])
        if found and found[-1][0] == n:
            previous = found[-1][1]
            gap = words[previous.trigger.end : span.start]
            if len(gap) <= 1 and not _LISTING.intersection(gap):
                span, score = Span(found.pop()[1].trigger.start, span.end), max(score, previous.score)
        found.append((n, Event(fitted.curated.name, span, score=score)))
    return found
