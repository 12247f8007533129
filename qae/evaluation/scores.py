"""Scores of predictions against gold, in the shape that `eval --json` and `score --json` print."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

from qae.datasets.reading import read_data, split_paths
from qae.errors import QaeError
from qae.evaluation.metrics import ARGUMENT_METRICS, TRIGGER_METRICS, items, per_type, scorable, total, with_interval
from qae.records import Event, Sentence, Span

Result: TypeAlias = dict[str, Any]
Predictions: TypeAlias = Sequence[Sequence[Event]]


def scores(gold: Sequence[Sentence], predicted: Predictions, errors: int = 0) -> Result:
    result: Result = {
        "metrics": {metric: with_interval(metric, gold, predicted) for metric in (*TRIGGER_METRICS, *ARGUMENT_METRICS)},
        "per_type": per_type(("TI", "TC", "TC-overlap", "AC", "AC+", "AC-head"), gold, predicted),
        "per_role": _per_role(gold, predicted),
    }
    return result | ({"errors": _errors(gold, predicted)[:errors]} if errors else {})


def data_counts(gold: Sequence[Sentence]) -> dict[str, int]:
    events = [(sentence, event) for sentence in gold for event in sentence.events]
    return {
        "documents": len({sentence.doc_id for sentence in gold}),
        "sentences": len(gold),
        "events": len(events),
        "arguments": sum(len(event.arguments) for _, event in events),
        "unreachable_gold": sum(not s.holds(x) for s, e in events for x in (e.trigger, *(a.span for a in e.arguments))),
    }


def _per_role(gold: Sequence[Sentence], predicted: Predictions) -> Result:
    def only(events: Sequence[Event], role: str) -> tuple[Event, ...]:
        return tuple(replace(e, arguments=tuple(a for a in e.arguments if a.role == role)) for e in events)

    pairs = [(s, p) for s, p in zip(gold, predicted, strict=True) if s.events or p]
    found = {}
    for role in sorted({a.role for s, p in pairs for event in (*s.events, *p) for a in event.arguments}):
        sides = [replace(s, events=only(s.events, role)) for s, _ in pairs], [only(p, role) for _, p in pairs]
        found[role] = {metric: total(metric, *sides).as_json() for metric in ("AC", "AC-head")}
    return found


def _errors(gold: Sequence[Sentence], predicted: Predictions) -> list[dict[str, Any]]:
    """Wrong and missed triggers, and the wrong and missed arguments of triggers that are right."""
    found = []
    for sentence, events in zip(gold, predicted, strict=True):
        events = scorable(sentence, events)
        shared = items("TC", sentence.events) & items("TC", events)
        for kind, ours, theirs in (("wrong", events, sentence.events), ("missed", sentence.events, events)):
            faults: list[tuple[str, Span]] = []
            for event in ours:
                if (event.type, event.trigger) not in shared:
                    faults.append((event.type, event.trigger))
                    continue
                twins = [e for e in theirs if (e.type, e.trigger) == (event.type, event.trigger)]
                given = {(a.role, a.span) for twin in twins for a in twin.arguments}
                faults += [
                    (f"{event.type} / {a.role}", a.span) for a in event.arguments if (a.role, a.span) not in given
                ]
            found += [
                {
                    "kind": kind,
                    "label": label,
                    "sentence_id": sentence.id,
                    "before": " ".join(sentence.words[max(span.start - 12, 0) : max(span.start, 0)]),
                    "text": sentence.text(span) or "(outside the sentence)",
                    "after": " ".join(sentence.words[max(span.end, 0) :][:12]),
                }
                for label, span in faults
            ]
    return found


def score_files(gold_path: Path, predicted_path: Path, errors: int = 0) -> Result:
    """Another system's output. A gold sentence that it lacks counts as one in which it found nothing."""
    if splits := split_paths(gold_path):
        raise QaeError(
            f"{gold_path} holds several splits. Name the one to score: {', '.join(map(str, splits.values()))}."
        )
    gold = read_data(gold_path).sentences
    found: dict[str, Sentence] = {}
    for sentence in read_data(predicted_path).sentences:
        if found.setdefault(sentence.id, sentence) != sentence:
            raise QaeError(f"{predicted_path} has two different sentences with the id {sentence.id}.")
    ids = {sentence.id for sentence in gold}
    if unknown := [key for key in found if key not in ids]:
        raise QaeError(
            f"{len(unknown):,} sentences in {predicted_path} are not in {gold_path}, such as {unknown[0]}. "
            f"Gold ids look like {gold[0].id}. Check that both are the same split."
        )
    for sentence in gold:
        if sentence.id in found and len(found[sentence.id].words) != len(sentence.words):
            raise QaeError(
                f"The two files split sentence {sentence.id} into different words, so spans cannot be compared."
            )
    protocol = {"data": str(gold_path), "predicted": str(predicted_path), **data_counts(gold)}
    protocol["sentences_without_predictions"] = len(ids - found.keys())
    predicted = [found[sentence.id].events if sentence.id in found else () for sentence in gold]
    return {"protocol": protocol, **scores(gold, predicted, errors), "baseline": {}}
