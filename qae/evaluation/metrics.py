"""Micro precision, recall and F1 over sets of tuples within a sentence, with bootstrap intervals."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from qae.records import Event, Sentence, Span

TRIGGER_METRICS = ("TI", "TC", "TC-overlap")
ARGUMENT_METRICS = ("AI", "AC", "AI+", "AC+", "AC-head")
# In the lenient metrics, a span longer than the gold one by more than this is wrong.
_SLACK = 5

Item = tuple[Hashable, Span]


@dataclass(frozen=True)
class Counts:
    correct: int = 0
    predicted: int = 0
    gold: int = 0
    predicted_words: int = 0

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(
            self.correct + other.correct,
            self.predicted + other.predicted,
            self.gold + other.gold,
            self.predicted_words + other.predicted_words,
        )

    @property
    def f1(self) -> float:
        return 200 * self.correct / max(self.predicted + self.gold, 1)

    def as_json(self) -> dict[str, Any]:
        return {
            "precision": round(100 * self.correct / max(self.predicted, 1), 2),
            "recall": round(100 * self.correct / max(self.gold, 1), 2),
            "f1": round(self.f1, 2),
            "correct": self.correct,
            "predicted": self.predicted,
            "gold": self.gold,
            "mean_span_length": round(self.predicted_words / max(self.predicted, 1), 2),
        }


def items(metric: str, events: Iterable[Event]) -> set[Item]:
    """What a metric compares: spans, each under the labels that must agree."""
    if metric in TRIGGER_METRICS:
        return {(None if metric == "TI" else e.type, e.trigger) for e in events}
    return {
        (
            (e.type, a.role if "AC" in metric else None, e.trigger if metric in ("AI+", "AC+", "AC-head") else None),
            a.span,
        )
        for e in events
        for a in e.arguments
    }


def _overlaps(found: Item, gold: Item) -> bool:
    return found[0] == gold[0] and found[1].overlaps(gold[1]) and found[1].width <= gold[1].width + _SLACK


def _holds_head(found: tuple[Any, Span], gold: tuple[Any, Span]) -> bool:
    same_event_and_role = found[0][:2] == gold[0][:2] and found[0][2].overlaps(gold[0][2])
    span = found[1]
    return same_event_and_role and span.start < gold[1].end <= span.end and span.width <= gold[1].width + _SLACK


_LENIENT: dict[str, Callable[[Item, Item], bool]] = {"TC-overlap": _overlaps, "AC-head": _holds_head}


def count(metric: str, gold: Iterable[Event], predicted: Iterable[Event]) -> Counts:
    wanted, found = items(metric, gold), items(metric, predicted)
    correct = len(wanted & found)
    if metric in _LENIENT and wanted and found:
        from scipy.optimize import linear_sum_assignment

        fits = np.array([[_LENIENT[metric](f, w) for w in wanted] for f in found])
        correct = int(fits[linear_sum_assignment(fits, maximize=True)].sum())
    return Counts(correct, len(found), len(wanted), sum(span.width for _, span in found))


def scorable(sentence: Sentence, predicted: Sequence[Event]) -> Sequence[Event]:
    """Where only some triggers are labelled, predictions on other words are neither right nor wrong."""
    if sentence.complete:
        return predicted
    return [event for event in predicted if any(event.trigger.overlaps(g.trigger) for g in sentence.events)]


def total(metric: str, gold: Sequence[Sentence], predicted: Sequence[Sequence[Event]]) -> Counts:
    pairs = zip(gold, predicted, strict=True)
    return sum((count(metric, s.events, scorable(s, p)) for s, p in pairs if p or s.events), Counts())


def with_interval(metric: str, gold: Sequence[Sentence], predicted: Sequence[Sequence[Event]]) -> dict[str, Any]:
    """The scores, and F1's 95% interval from resampling documents, whose sentences are not independent."""
    documents: dict[str, Counts] = defaultdict(Counts)
    for sentence, events in zip(gold, predicted, strict=True):
        documents[sentence.doc_id] += count(metric, sentence.events, scorable(sentence, events))
    scores = sum(documents.values(), Counts()).as_json()
    if len(documents) > 1:
        table = np.array([(c.correct, c.predicted + c.gold) for c in documents.values()])
        rng = np.random.default_rng(0)
        draws = np.array([table[rng.integers(len(table), size=len(table))].sum(0) for _ in range(1000)])
        f1 = 200 * draws[:, 0] / np.maximum(draws[:, 1], 1)
        scores["f1_interval"] = np.percentile(f1, [2.5, 97.5]).round(2).tolist()
    return scores


def per_type(metrics: Sequence[str], gold: Sequence[Sentence], predicted: Sequence[Sequence[Event]]) -> dict[str, Any]:
    counts: dict[str, dict[str, Counts]] = defaultdict(lambda: dict.fromkeys(metrics, Counts()))
    for sentence, events in zip(gold, predicted, strict=True):
        events = scorable(sentence, events)
        for name in {event.type for event in (*sentence.events, *events)}:
            wanted, found = ([e for e in some if e.type == name] for some in (sentence.events, events))
            for metric in metrics:
                counts[name][metric] += count(metric, wanted, found)
    return {name: {metric: c.as_json() for metric, c in counts[name].items()} for name in sorted(counts)}
