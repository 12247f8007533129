"""What annotated data says about its own types: roles, prototype triggers and counts."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace

from qae.datasets.reading import Dataset
from qae.records import EventType, Sentence

PROTOTYPES = 4
# Without a minimum, words seen once would all have f_t / f_o = 1.
_MIN_COUNT = 3


def event_types(sentences: Iterable[Sentence]) -> list[EventType]:
    """Each type with its roles, the most frequent type first."""
    counts: Counter[str] = Counter()
    roles: dict[str, set[str]] = defaultdict(set)
    for sentence in sentences:
        for event in sentence.events:
            counts[event.type] += 1
            roles[event.type].update(argument.role for argument in event.arguments)
    names = sorted(counts, key=lambda name: (-counts[name], name))
    return [EventType(name, roles=tuple(sorted(roles[name]))) for name in names]


def trigger_rates(
    sentences: Sequence[Sentence], fold: Callable[[str], str] = str.lower
) -> dict[str, list[tuple[str, float, int]]]:
    """For each type, its triggers with f_t / f_o and f_t, best first (Query and Extract, 2.1)."""
    tagged: dict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
    texts = [tuple(map(fold, sentence.words)) for sentence in sentences]
    for sentence, words in zip(sentences, texts, strict=True):
        for name, span in {(e.type, e.trigger) for e in sentence.events if sentence.holds(e.trigger)}:
            tagged[name][words[span.start : span.end]] += 1
    wanted = {trigger for counts in tagged.values() for trigger in counts}
    widths = {len(trigger) for trigger in wanted}
    overall = Counter(
        gram
        for words in texts
        for n in widths
        for i in range(len(words) - n + 1)
        if (gram := words[i : i + n]) in wanted
    )
    return {
        name: sorted(
            ((" ".join(trigger), count / overall[trigger], count) for trigger, count in counts.items()),
            key=lambda row: (-row[1], -row[2], row[0]),
        )
        for name, counts in tagged.items()
    }


def with_prototypes(types: Iterable[EventType], sentences: Sequence[Sentence]) -> list[EventType]:
    rates = trigger_rates(sentences)

    def best(name: str) -> tuple[str, ...]:
        ranked = sorted(rates.get(name, []), key=lambda row: row[2] < _MIN_COUNT)
        return tuple(trigger for trigger, _, _ in ranked[:PROTOTYPES])

    return [replace(event_type, keywords=best(event_type.name)) for event_type in types]


def only_types(sentences: Iterable[Sentence], names: Collection[str]) -> tuple[Sentence, ...]:
    return tuple(replace(s, events=tuple(e for e in s.events if e.type in names)) for s in sentences)


def has_entity_layer(sentences: Iterable[Sentence]) -> bool:
    """False where the "entities" are just the gold arguments, which as candidates would leak the answer."""
    total = free = 0
    for sentence in sentences:
        arguments = {argument.span for event in sentence.events for argument in event.arguments}
        total += len(sentence.entities)
        free += sum(entity.span not in arguments for entity in sentence.entities)
    return free > 0.1 * total


def statistics(parts: Sequence[Dataset]) -> dict[str, int]:
    sentences = [sentence for part in parts for sentence in part.sentences]
    events = [(sentence, event) for sentence in sentences for event in sentence.events]
    return {
        "documents": len({sentence.doc_id for sentence in sentences}),
        "sentences": len(sentences),
        "events": len(events),
        "arguments": sum(len(event.arguments) for _, event in events),
        "entities": sum(len(sentence.entities) for sentence in sentences),
        "types": len({event.type for _, event in events}),
        "repaired_spans": sum(part.repaired for part in parts),
        "dropped_spans": sum(part.dropped for part in parts),
        "unreachable_triggers": sum(not s.holds(e.trigger) for s, e in events),
        "unreachable_arguments": sum(not s.holds(a.span) for s, e in events for a in e.arguments),
    }
