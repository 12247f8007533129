"""Choosing thresholds on held-out sentences."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from qae.evaluation.metrics import Counts, total
from qae.models.model import EventModel
from qae.models.triggers.common import decode
from qae.records import Event, EventType, Sentence

_CANDIDATES = np.arange(0.05, 0.91, 0.025)


@dataclass(frozen=True)
class HeldOut:
    """Sentences from one ontology, with its types."""

    sentences: Sequence[Sentence]
    types: Sequence[EventType]


def best_threshold(counts: Callable[[float], Counts]) -> tuple[float, float]:
    """The threshold and its F1. The curve is smoothed first, since a small dev set's has chance peaks."""
    f1 = np.array([counts(float(threshold)).f1 for threshold in _CANDIDATES])
    nearness = np.exp(-0.5 * ((_CANDIDATES[:, None] - _CANDIDATES) / 0.06) ** 2)
    best = int((nearness @ f1 / nearness.sum(1)).argmax())
    return (round(float(_CANDIDATES[best]), 3), float(f1[best])) if f1.any() else (0.5, 0.0)


def tune_triggers(model: EventModel, held_out: Sequence[HeldOut], metric: str = "TC") -> tuple[float, float]:
    assert model.triggers is not None
    scored = [model.triggers.score([s.words for s in held.sentences], held.types) for held in held_out]

    def counts(threshold: float) -> Counts:
        result = Counts()
        for held, scores in zip(held_out, scored, strict=True):
            names, cuts = [t.name for t in held.types], np.full(len(held.types), threshold, dtype=np.float32)
            result += total(metric, held.sentences, [decode(one, names, cuts) for one in scores])
        return result

    return best_threshold(counts)


def tune_arguments(model: EventModel, held_out: Sequence[HeldOut], metric: str = "AC") -> tuple[float, float]:
    """With gold triggers, and the model's own entities."""
    part = model.arguments
    assert part is not None
    sentences = [sentence for held in held_out for sentence in held.sentences if sentence.events]
    triggers = [[event for event in s.events if s.holds(event.trigger)] for s in sentences]
    roles = {t.name: t.roles for held in held_out for t in held.types}
    examples = model.argument_examples([s.words for s in sentences], triggers, roles)
    scored = part.score(examples)

    def counts(threshold: float) -> Counts:
        found = (part.decode(example, some, threshold) for example, some in zip(examples, scored, strict=True))
        predicted: list[list[Event]] = [[replace(e, arguments=next(found)) for e in some] for some in triggers]
        return total(metric, sentences, predicted)

    return best_threshold(counts)
