"""The audit: accuracy on a random sample of the user's corpus, which no keyword chose and no training sees."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any

from qae.curation.state import ArgumentLabel, AuditSentence, Curation, Judgement, Snippet
from qae.curation.views import AuditPlan, AuditQuestion
from qae.evaluation.intervals import share
from qae.records import Event, Words
from qae_store.index import CorpusIndex

# The curation file keeps the sample's text, so the sample is bounded.
MAX_SENTENCES = 8000
_SEED = 1
_AHEAD = 12
_STRIDE = 100
# Past this share of unjudged predictions, the judged ones are mostly those that another model chose.
_MAX_UNJUDGED = 0.25


def sample(curation: Curation, index: CorpusIndex) -> Iterator[AuditSentence]:
    """The audit so far, then the corpus in random order, less the sentences that training has labels for."""
    yield from curation.audit
    taken = {*curation.audit_texts, *(judgement.snippet.text for judgement in curation.judgements)}
    for sentence in index.shuffled(_SEED):
        if sentence.text not in taken:
            taken.add(sentence.text)
            yield AuditSentence(Snippet.of(sentence), frozenset())


def plan(
    curation: Curation, index: CorpusIndex, method: str, predict: Callable[[Sequence[Words]], list[list[Event]]]
) -> AuditPlan:
    """The next predictions to judge and sentences to read, and the figures so far."""
    ids = {curated.name: curated.id for curated in curation.types}
    waiting = islice(sample(curation, index), MAX_SENTENCES)
    predicted: list[list[Event]] = []
    questions: list[AuditQuestion] = []
    to_read: list[Snippet] = []
    passed: list[Snippet] = []
    while (len(questions) < _AHEAD or len(predicted) < len(curation.audit)) and (
        items := list(islice(waiting, _STRIDE))
    ):
        found = predict([item.sentence.words for item in items])
        predicted += found
        for item, events in zip(items, found, strict=True):
            if not set(ids.values()) <= item.read_for:
                to_read.append(item.sentence)
            for event in events:
                if _is_open(item, ids[event.type], event):
                    snippet = item.sentence.at(event.trigger)
                    labels = argument_labels(snippet, event)
                    questions.append(AuditQuestion(tuple(passed), ids[event.type], snippet, labels))
            if item.sentence.text not in curation.audit_texts:
                passed.append(item.sentence)
    measures = measure(curation.audit, predicted[: len(curation.audit)], ids)
    return AuditPlan(method, questions[:_AHEAD], to_read[:_AHEAD], measures)


def argument_labels(sentence: Snippet, event: Event) -> tuple[ArgumentLabel, ...]:
    return tuple(ArgumentLabel(a.role, *sentence.tokens.characters(a.span)) for a in event.arguments)


def _judgement(item: AuditSentence, type_id: int, event: Event) -> Judgement | None:
    found = [j for j in item.judgements if j.type_id == type_id and j.snippet.span.overlaps(event.trigger)]
    return max(found, key=lambda judgement: judgement.accepted, default=None)


def _is_open(item: AuditSentence, type_id: int, event: Event) -> bool:
    judgement = _judgement(item, type_id, event)
    if judgement is None:
        return type_id not in item.read_for
    said = {label[:3] for label in judgement.arguments or ()}
    return judgement.accepted and any(label[:3] not in said for label in argument_labels(item.sentence, event))


def measure(
    audit: Sequence[AuditSentence], predicted: Sequence[Sequence[Event]], ids: dict[str, int]
) -> dict[str, Any]:
    """Trigger precision and recall, and the precision of right triggers' arguments, for the types in `ids`."""
    everywhere: Counter[bool | None] = Counter()
    where_read: Counter[bool | None] = Counter()
    recalled: Counter[bool] = Counter()
    arguments: Counter[bool | None] = Counter()
    for item, events in zip(audit, predicted, strict=True):
        matched = set()
        for event in (event for event in events if event.type in ids):
            judgement, was_read = _judgement(item, ids[event.type], event), ids[event.type] in item.read_for
            right = judgement is not None and judgement.accepted and judgement not in matched
            matched.add(judgement)
            everywhere[right if judgement or was_read else None] += 1
            where_read[right] += was_read
            if right and judgement and judgement.arguments is not None:
                said = {label[:3]: label.accepted for label in judgement.arguments}
                arguments.update(said.get(label[:3]) for label in argument_labels(item.sentence, event))
        for judgement in item.judgements:
            if judgement.accepted and judgement.type_id in item.read_for and judgement.type_id in ids.values():
                recalled[judgement in matched] += 1
    triggers = where_read if everywhere[None] > _MAX_UNJUDGED * everywhere.total() else everywhere
    return {
        "trigger_precision": share(triggers[True], triggers[True] + triggers[False], triggers[None]),
        "trigger_recall": share(recalled[True], recalled.total()),
        "argument_precision": share(arguments[True], arguments[True] + arguments[False], arguments[None]),
    }
