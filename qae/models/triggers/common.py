"""Examples, loss, windowing and decoding, shared by all trigger models."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from qae.models.batching import in_batches, windows
from qae.models.part import Part
from qae.models.queries import type_query
from qae.records import Event, EventType, Span, Words

Floats = NDArray[np.float32]
# Room in a window for a query and the special tokens.
_QUERY_PIECES = 70


class Label(NamedTuple):
    type: str
    span: Span
    target: float = 1.0
    weight: float = 1.0


@dataclass(frozen=True, slots=True)
class TriggerExample:
    """A sentence and the types asked of it. Its unlabelled words are negatives of weight `background`."""

    words: Words
    types: tuple[str, ...]
    labels: tuple[Label, ...] = ()
    background: float = 1.0


@dataclass(frozen=True)
class TriggerBatch:
    examples: Sequence[TriggerExample]
    queries: Mapping[str, Words]


@dataclass(frozen=True)
class WordScores:
    probabilities: Floats
    """[types, words]"""
    extents: Floats | None = None
    """[words, 3]: how far a trigger that holds the word reaches left and right, and how sure that is."""


def decode(scores: WordScores, names: Sequence[str], thresholds: Floats) -> list[Event]:
    """Binary decoding: each type is decided alone, so one word can trigger several."""
    values = scores.probabilities if scores.extents is None else scores.probabilities * scores.extents[:, 2]
    found: list[tuple[int, Span, float]] = []
    above = [(t, at, float(values[t, at])) for t, at in np.argwhere(values >= thresholds[:, None]).tolist()]
    if scores.extents is None:
        for row, at, value in above:  # Consecutive positive words form one span.
            if found and found[-1][0] == row and found[-1][1].end == at:
                found[-1] = (row, Span(found[-1][1].start, at + 1), max(value, found[-1][2]))
            else:
                found.append((row, Span(at, at + 1), value))
    else:
        for row, at, value in sorted(above, key=lambda item: -item[2]):
            span = Span(at - int(scores.extents[at, 0]), at + int(scores.extents[at, 1]) + 1)
            if not any(row == other and span.overlaps(taken) for other, taken, _ in found):
                found.append((row, span, value))
    return [Event(names[row], span, score=value) for row, span, value in sorted(found, key=lambda f: f[1::-1])]


class TriggerModel(Part):
    pairwise = False
    """Whether a sentence is encoded once for each type. Its examples then ask one type each."""
    multiclass = False
    """Whether types compete in a softmax with None, whose logit is zero."""

    def logits(self, batch: TriggerBatch) -> Tensor:
        """[batch, queries, words]; for a pairwise model [batch, 1, words]."""
        raise NotImplementedError

    def forward(self, batch: TriggerBatch) -> Tensor:
        return self.word_loss(self.logits(batch), batch)

    def word_loss(self, logits: Tensor, batch: TriggerBatch) -> Tensor:
        targets, weights = np.zeros((2, *logits.shape), dtype=np.float32)
        rows = {name: 0 if self.pairwise else row for row, name in enumerate(batch.queries)}
        for n, example in enumerate(batch.examples):
            weights[n, [rows[name] for name in example.types], : len(example.words)] = example.background
            for label in example.labels:
                if label.type in example.types:
                    where = n, rows[label.type], slice(*label.span)
                    targets[where], weights[where] = label.target, label.weight
        target, weight = self.encoder.tensor(targets), self.encoder.tensor(weights)
        if not self.multiclass:
            return functional.binary_cross_entropy_with_logits(logits, target, weight, reduction="sum")
        # Types that were not asked, such as another ontology's, stay out of the softmax.
        log_p = _with_none(logits.masked_fill(weight == 0, -1e4)).log_softmax(1)
        target = target / target.sum(1, keepdim=True).clamp(min=1)
        none = 1 - target.sum(1)
        return -(weight.amax(1) * ((target * log_p[:, 1:]).sum(1) + none * log_p[:, 0])).sum()

    def windowed(self, examples: Sequence[TriggerExample]) -> list[TriggerExample]:
        """The examples, with long ones as several."""
        return [
            replace(
                example,
                words=example.words[slice(*seen)],
                labels=tuple(
                    x._replace(span=x.span.shifted(-seen.start)) for x in example.labels if x.span.within(seen)
                ),
            )
            for example, pieces in zip(examples, self.encoder.lengths(e.words for e in examples), strict=True)
            for seen, _ in windows(pieces, self.window)
        ]

    @property
    def window(self) -> int:
        return max(self.encoder.max_pieces - _QUERY_PIECES, self.encoder.max_pieces // 2 - 6)

    def score(self, sentences: Sequence[Words], types: Sequence[EventType]) -> list[WordScores]:
        queries = {event_type.name: type_query(event_type) for event_type in types}
        asked = [(name,) for name in queries] if self.pairwise else [tuple(queries)]
        results = [WordScores(np.zeros((len(types), len(words)), dtype=np.float32)) for words in sentences]
        places = [
            (n, row, window, sum(pieces[slice(*window.seen)]) + (16 if self.pairwise else 2))
            for n, pieces in enumerate(self.encoder.lengths(sentences))
            if pieces and types
            for window in windows(pieces, self.window)
            for row in range(len(asked))
        ]
        scored = in_batches(
            lambda examples: self.score_batch(TriggerBatch(examples, queries)),
            [TriggerExample(sentences[n][slice(*window.seen)], asked[row]) for n, row, window, _ in places],
            [length for *_, length in places],
            self.encoder.device.batch_tokens,
        )
        for (n, row, (seen, core), _), part in zip(places, scored, strict=True):
            source, target = slice(*core.shifted(-seen.start)), slice(*core)
            results[n].probabilities[row : row + len(asked[row]), target] = part.probabilities[:, source]
            if part.extents is not None:
                extents = results[n].extents
                if extents is None:
                    extents = np.zeros((len(sentences[n]), 3), dtype=np.float32)
                    results[n] = WordScores(results[n].probabilities, extents)
                extents[target] = part.extents[source]
        return results

    def score_batch(self, batch: TriggerBatch) -> list[WordScores]:
        logits = self.logits(batch)
        probabilities = _with_none(logits).softmax(1)[:, 1:] if self.multiclass else logits.sigmoid()
        return [WordScores(row) for row in probabilities.cpu().numpy()]

    def class_logits(self, logits: Tensor, batch: TriggerBatch) -> Tensor:
        """From [batch, words, None and the trained types] to the asked types. Others can never be found."""
        relative = functional.pad(logits[..., 1:] - logits[..., :1], (0, 1), value=-1e4)
        columns = {name: column for column, name in enumerate(self.design.types)}
        return relative[..., [columns.get(name, -1) for name in batch.queries]].transpose(1, 2)


def _with_none(logits: Tensor) -> Tensor:
    return torch.cat([torch.zeros_like(logits[:, :1]), logits], dim=1)
