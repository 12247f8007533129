"""Turning examples into the steps of a training stage: sampling, batching and learning rates."""

import math
import random
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

from qae.models.arguments.cnn import CnnArguments
from qae.models.arguments.common import ArgumentExample, ArgumentModel
from qae.models.arguments.qa import QaArguments, one_role_each
from qae.models.batching import by_length, padded
from qae.models.entities import EntityTagger
from qae.models.options import Arch
from qae.models.part import Part
from qae.models.queries import drawn_query, type_query
from qae.models.triggers.common import TriggerBatch, TriggerExample, TriggerModel
from qae.records import EventType, Sentence
from qae.training.loop import Stage, Step
from qae.training.options import TrainOptions

BATCH_TOKENS = 640
# Shares of the event-free sentences, and of the negative (sentence, type) pairs, drawn anew each epoch.
_EVENT_FREE_SHARE = {Arch.PAPER: 0.2, Arch.QA: 0.2, Arch.FAST: 0.35, Arch.CNN: 0.35}
_NEGATIVE_PAIR_SHARE = 0.5
# With a hundred types, half of the negative pairs would drown the positives and take days.
_MAX_NEGATIVE_PAIRS = 4
_MAX_QUERIES = 40
_CNN_POSITIVE_WEIGHT = 3.0

_Example = TypeVar("_Example")


def shuffled_batches(
    examples: Sequence[_Example], lengths: Sequence[int], rng: random.Random, budget: int = BATCH_TOKENS
) -> list[Step]:
    """Batches of like length, which differ from epoch to epoch."""
    batches = by_length([padded(length) + rng.random() for length in lengths], budget)
    rng.shuffle(batches)
    return [Step([examples[n] for n in batch], sum(lengths[n] for n in batch)) for batch in batches]


def learning_rate(model: Part) -> float:
    """Wider encoders need smaller steps. The three sizes are MiniLM's, base and large."""
    return 1.5e-4 if model.encoder.size <= 512 else 5e-5 if model.encoder.size <= 768 else 2e-5


def stage(name: str, model: Part, epoch: Callable[[], list[Step]], epochs: int, options: TrainOptions) -> Stage:
    """`epochs` is the default for data of a usual size. Small data gets more, to have steps enough."""
    steps = epoch()
    epochs = options.epochs or min(max(epochs, math.ceil(150 / max(len(steps), 1))), 3 * epochs)
    return Stage(
        name=name,
        model=model,
        steps=steps + [step for _ in range(epochs - 1) for step in epoch()],
        learning_rate=options.learning_rate or learning_rate(model),
        adadelta=model.design.arch == Arch.CNN and name != "entities",
    )


def trigger_stage(
    model: TriggerModel, examples: Sequence[TriggerExample], types: Sequence[EventType], options: TrainOptions
) -> Stage:
    rng, arch = random.Random(options.seed), model.design.arch
    by_name = {event_type.name: event_type for event_type in types}
    weight = options.positive_weight or (_CNN_POSITIVE_WEIGHT if arch == Arch.CNN else 1.0)
    examples = [
        replace(e, labels=tuple(x._replace(weight=x.weight * (weight if x.target > 0.5 else 1)) for x in e.labels))
        for e in model.windowed([example for example in examples if example.words])
    ]
    # Zero-shot queries have no prototypes, so the paper's zero-shot model trains without them.
    named_only = arch == Arch.QA or (arch == Arch.PAPER and options.seen_types)

    def with_queries(step: Step) -> Step:
        asked = list(dict.fromkeys(name for example in step.examples for name in example.types))
        if len(asked) > _MAX_QUERIES and arch == Arch.FAST:
            present = {label.type for example in step.examples for label in example.labels}
            asked = [name for name in asked if name in present or rng.random() < 16 / len(asked)]
            kept = [replace(e, types=tuple(n for n in asked if n in e.types)) for e in step.examples]
            step = replace(step, examples=kept)
        if arch == Arch.FAST:
            queries = {name: drawn_query(by_name[name], rng) for name in asked}
        else:
            queries = {name: type_query(EventType(name) if named_only else by_name[name]) for name in asked}
        return replace(step, wrap=partial(TriggerBatch, queries=queries))

    def epoch() -> list[Step]:
        drawn = [e for e in examples if e.labels or rng.random() < _EVENT_FREE_SHARE[arch]] or list(examples)
        if model.pairwise:
            drawn = [replace(e, types=(name,)) for e in drawn for name in _drawn_types(e, rng)]
        extra = 12 if model.pairwise else 2
        lengths = [sum(pieces) + extra for pieces in model.encoder.lengths(e.words for e in drawn)]
        return [with_queries(step) for step in shuffled_batches(drawn, lengths, rng)]

    # The more types there are, the fewer examples each has in an epoch.
    epochs = 3 if model.pairwise else 4 if len(types) < 30 else 8
    # The base model, which a curation file starts from, has learned most of the task.
    from_base = arch == Arch.FAST and not options.data and options.types and not options.encoder
    return stage("triggers", model, epoch, epochs // 2 if from_base else epochs, options)


def _drawn_types(example: TriggerExample, rng: random.Random) -> list[str]:
    present = {label.type for label in example.labels if label.target > 0}
    absent = [name for name in example.types if name not in present and rng.random() < _NEGATIVE_PAIR_SHARE]
    return [*sorted(present), *rng.sample(absent, min(len(absent), _MAX_NEGATIVE_PAIRS))]


def argument_stage(model: ArgumentModel, examples: Sequence[ArgumentExample], options: TrainOptions) -> Stage:
    rng = random.Random(options.seed)
    examples = [model.windowed(example)[0] for example in examples if example.roles]
    examples = [example for example in examples if example.entities != ()]
    epochs = 6 if len(examples) > 1500 else 10
    if isinstance(model, QaArguments):
        examples, epochs = one_role_each(examples), 3
    if isinstance(model, CnnArguments):
        model.positive_weight = options.positive_weight or _CNN_POSITIVE_WEIGHT
    lengths = [*map(model.cost, examples)]
    return stage("arguments", model, lambda: shuffled_batches(examples, lengths, rng), epochs, options)


def entity_stage(model: EntityTagger, sentences: Sequence[Sentence], options: TrainOptions) -> Stage:
    rng = random.Random(options.seed)
    sentences = model.windowed(sentences)
    lengths = [sum(pieces) + 2 for pieces in model.encoder.lengths(s.words for s in sentences)]
    return stage("entities", model, lambda: shuffled_batches(sentences, lengths, rng), 2, options)
