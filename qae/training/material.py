"""What a model is trained on, and how annotated data becomes it."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from qae.datasets.ontology import event_types, has_entity_layer, only_types, with_prototypes
from qae.datasets.reading import read_for_training
from qae.datasets.roles import with_generic_roles
from qae.errors import QaeError
from qae.models.arguments.common import ArgumentExample
from qae.models.triggers.common import Label, TriggerExample
from qae.records import EventType, Sentence
from qae.training.options import TrainOptions
from qae.training.thresholds import HeldOut


@dataclass(frozen=True, kw_only=True)
class Material:
    """The examples from one ontology. Each asks only that ontology's types."""

    summary: str
    types: list[EventType]
    triggers: list[TriggerExample]
    arguments: list[ArgumentExample]
    entities: list[Sentence] = field(default_factory=list)
    held_out: list[HeldOut] = field(default_factory=list)
    threshold: float = 0.5
    """For triggers, if nothing is held out."""


def from_data(path: Path, options: TrainOptions) -> Material:
    train, dev = (part.sentences for part in read_for_training(path))
    if options.generic_roles:
        train, dev = with_generic_roles(train), with_generic_roles(dev)
    # Judged before types are hidden, since hiding their arguments would make entities look free.
    real_entities = has_entity_layer(train)
    types = event_types(train)[: options.seen_types]
    if not types:
        raise QaeError(f"{path} has no events to train on.")
    names = tuple(event_type.name for event_type in types)
    train, dev = only_types(train, names), only_types(dev, names)
    roles = {event_type.name: event_type.roles for event_type in types}
    events = [event for sentence in train for event in sentence.events]
    return Material(
        summary=f"{path}: {len(train):,} sentences, {len(events):,} events of {len(types)} types, "
        f"{sum(len(event.arguments) for event in events):,} arguments; {len(dev):,} sentences for thresholds",
        types=with_prototypes(types, train),
        triggers=[trigger_example(sentence, names) for sentence in train],
        arguments=[
            ArgumentExample(
                s.words,
                e.type,
                e.trigger,
                roles[e.type],
                tuple(a for a in e.arguments if s.holds(a.span)),
                tuple(sorted({entity.span for entity in s.entities})) if real_entities else None,
            )
            for s in train
            for e in s.events
            if s.holds(e.trigger)
        ],
        entities=list(train) if real_entities else [],
        held_out=[HeldOut(dev, with_prototypes(types, train))] if any(s.events for s in dev) else [],
    )


def trigger_example(sentence: Sentence, names: tuple[str, ...]) -> TriggerExample:
    labels = [Label(event.type, event.trigger) for event in sentence.events if sentence.holds(event.trigger)]
    if sentence.complete:
        return TriggerExample(sentence.words, names, tuple(labels))
    # All that is known here is the labelled trigger: that it has its own type and no other.
    others = [Label(name, label.span, 0.0) for label in labels for name in names]
    return TriggerExample(sentence.words, names, (*others, *labels), background=0.0)


def joint_types(materials: list[Material]) -> tuple[EventType, ...]:
    """Types with one name are one type, with the roles of all."""
    merged: dict[str, EventType] = {}
    for event_type in (event_type for material in materials for event_type in material.types):
        first = merged.setdefault(event_type.name, event_type)
        merged[event_type.name] = replace(first, roles=tuple(dict.fromkeys(first.roles + event_type.roles)))
    return tuple(merged.values())
