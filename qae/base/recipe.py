"""Rebuilding the base model from GENEVA, PropBank, QANom and QA-SRL."""

import random
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import torch

from qae.base import sources
from qae.base.argument_examples import ROLES, PhraseKinds, argument_example, trimmed
from qae.base.likeness import look_alikes
from qae.base.loading import base_folder, base_manifest
from qae.base.sources import Passage, Predicate, Sense
from qae.base.trigger_examples import LIGHT_VERBS, TypeInventor
from qae.datasets.ontology import only_types
from qae.errors import QaeError
from qae.files import replacing
from qae.models.adapters import load_adapted, save_adapted
from qae.models.arguments.common import ArgumentExample
from qae.models.arguments.fast import FastArguments
from qae.models.device import pick_device
from qae.models.encoder import Encoder
from qae.models.hub import SMALL_ENCODER
from qae.models.manifest import MANIFEST, Manifest, check_replaceable
from qae.models.model import EventModel
from qae.models.options import Design
from qae.models.triggers.fast import FastTriggers
from qae.progress import Report, silent
from qae.records import GENERIC_ROLES, Event, EventType, Sentence
from qae.training.loop import Stage, Step, Trainer
from qae.training.material import Material, from_data
from qae.training.options import Only, TrainOptions
from qae.training.stages import learning_rate, shuffled_batches, trigger_stage
from qae.training.thresholds import HeldOut, tune_arguments, tune_triggers

# Every eighth GENEVA type is kept out of training, to score types never seen.
_HELD_OUT_EVERY = 8
_GENEVA_EPOCHS = 4
_MAX_WORDS = 60


@dataclass(frozen=True, kw_only=True)
class Recipe:
    data: Path
    out: Path
    encoder: str = SMALL_ENCODER
    hold_out: tuple[str, ...] = ()
    """Type names whose look-alikes are left out of trigger training, for strict zero-shot."""
    only: Only | None = None
    share: float = 1.0
    """The share of the usual steps to train for."""
    seed: int = 0
    device: str = "auto"


@dataclass(frozen=True)
class _Sources:
    senses: dict[str, Sense]
    propbank: list[Passage]
    questions: list[Passage]
    geneva: Material


def build(recipe: Recipe, report: Report = silent) -> None:
    check_replaceable(recipe.out)
    trainer = Trainer(pick_device(recipe.device), recipe.seed, report=report)
    senses, examples = sources.read_frames(recipe.data)
    found = _Sources(
        senses,
        [p for p in sources.read_ewt(recipe.data) + examples if p.predicates and 6 <= len(p.words) <= _MAX_WORDS],
        [p for p in sources.read_questions(recipe.data, "train") if len(p.words) <= _MAX_WORDS],
        from_data(recipe.data / "geneva", TrainOptions(out=recipe.out)),
    )
    report(f"{len(senses):,} senses; {len(found.propbank):,} PropBank and {len(found.questions):,} QA sentences")
    report(found.geneva.summary)
    manifest = Manifest(encoder=recipe.encoder, seed=recipe.seed, options={"hold_out": recipe.hold_out})
    with replacing(recipe.out) as folder:
        folder.mkdir()
        if recipe.only and (base_folder() / MANIFEST).exists():
            if base_manifest().encoder != recipe.encoder:
                raise QaeError(
                    f"The two halves share one encoder, now {base_manifest().encoder}. Drop --only or --encoder."
                )
            shutil.copytree(base_folder(), folder, dirs_exist_ok=True)
            manifest = replace(base_manifest(), options=manifest.options)
        if recipe.only != Only.ARGUMENTS:
            manifest = _triggers(recipe, found, manifest, trainer, folder / "triggers.safetensors")
        if recipe.only != Only.TRIGGERS:
            manifest = _arguments(recipe, found, manifest, trainer, folder / "arguments.safetensors")
        manifest.write(folder)


def _triggers(recipe: Recipe, found: _Sources, manifest: Manifest, trainer: Trainer, path: Path) -> Manifest:
    rng = random.Random(recipe.seed)
    torch.manual_seed(recipe.seed)
    model = FastTriggers(Encoder.load(recipe.encoder), Design())
    unseen = {t.name for t in found.geneva.types[_HELD_OUT_EVERY - 1 :: _HELD_OUT_EVERY]}
    senses, hidden = _without_look_alikes(found, recipe.hold_out)
    descriptions = sources.geneva_descriptions(recipe.data)
    types = [
        replace(t, description=" ".join(descriptions.get(t.name, "").split()[:12]) if rng.random() < 0.3 else "")
        for t in found.geneva.types
        if t.name not in unseen | hidden
    ]
    names = tuple(t.name for t in types)
    geneva = [
        replace(e, types=names, labels=tuple(x for x in e.labels if x.type in names)) for e in found.geneva.triggers
    ]
    options = TrainOptions(out=recipe.out, epochs=_GENEVA_EPOCHS, seed=recipe.seed)
    steps = list(trigger_stage(model, geneva, types, options).steps)
    passages = found.propbank + found.questions
    inventor = TypeInventor(senses, passages, rng)
    lengths = [sum(pieces) + 2 for pieces in model.encoder.lengths(p.words for p in passages)]
    steps += inventor.steps(shuffled_batches(passages, lengths, rng, 900))
    steps = rng.sample(steps, max(1, int(len(steps) * recipe.share)))
    trainer.fit(Stage(name="triggers", model=model, steps=steps, learning_rate=learning_rate(model) * 0.7))
    save_adapted(model, recipe.encoder, path)

    stored = EventModel(manifest, load_adapted(FastTriggers, manifest, path)).place(trainer.device)
    dev = [sentence for held in found.geneva.held_out for sentence in held.sentences]
    held_out = HeldOut(only_types(dev, unseen), [EventType(name) for name in sorted(unseen)])
    # The threshold stays at one half. GENEVA's types are narrower than users', so its best one is too high.
    threshold, f1 = tune_triggers(stored, [held_out], "TC-overlap")
    trainer.report(f"TC-overlap {f1:.1f} on {len(unseen)} held-out GENEVA types, at their best threshold, {threshold}.")
    frames = {frame for sense in senses.values() for frame in sense.frames if inventor.sense_counts[sense.id]}
    return replace(manifest, inherited_types=tuple(sorted(frames | set(names))))


def _without_look_alikes(found: _Sources, names: Sequence[str]) -> tuple[dict[str, Sense], set[str]]:
    """The senses that are left, and the labels that are not."""
    labels = {label for s in found.senses.values() for label in (s.aliases[0], *s.frames)}
    labels |= {t.name for t in found.geneva.types}
    hidden = {label for close in look_alikes(names, sorted(labels)).values() for label in close}
    return {key: s for key, s in found.senses.items() if not hidden & {s.aliases[0], *s.frames}}, hidden


def _arguments(recipe: Recipe, found: _Sources, manifest: Manifest, trainer: Trainer, path: Path) -> Manifest:
    rng = random.Random(recipe.seed)
    torch.manual_seed(recipe.seed)
    model = FastArguments(Encoder.load(recipe.encoder), Design())
    example = partial(argument_example, senses=found.senses, kinds=PhraseKinds(model.encoder, found.questions), rng=rng)

    def examples(passages: Sequence[Passage]) -> list[ArgumentExample]:
        return [example(passage, p) for passage in passages for p in passage.predicates if _is_event(p)]

    def steps(some: Sequence[ArgumentExample]) -> list[Step]:
        return shuffled_batches(some, [*map(model.cost, some)], rng, 800)

    questions = examples(found.questions)
    # Most PropBank predicates have neither a place nor a time, and many have only a pronoun.
    propbank = [
        e for e in examples(found.propbank) if rng.random() < 0.4 or any(a.role in ROLES[3:] for a in e.arguments)
    ]
    geneva = [trimmed(e) for e in found.geneva.arguments if e.roles]
    # The QA sets come again at the end: their text is news, and their arguments need no syntactic link.
    plan = steps(propbank + geneva + questions) + steps(questions + rng.sample(propbank + geneva, len(questions) // 3))
    plan = [step for n, step in enumerate(plan) if n == 0 or rng.random() < recipe.share]
    trainer.fit(Stage(name="arguments", model=model, steps=plan, learning_rate=learning_rate(model) * 1.3))
    save_adapted(model, recipe.encoder, path)

    stored = EventModel(manifest, arguments=load_adapted(FastArguments, manifest, path)).place(trainer.device)
    dev = [
        Sentence("", "", e.words, (Event(e.type, e.trigger, tuple(a for a in e.arguments if a.role in GENERIC_ROLES)),))
        for e in examples(sources.read_questions(recipe.data, "dev"))
    ]
    types = [EventType(name) for name in {sentence.events[0].type for sentence in dev}]
    threshold, f1 = tune_arguments(stored, [HeldOut(dev, types)], "AC-head")
    trainer.report(f"Argument threshold {threshold}: AC-head {f1:.1f} on held-out Wikinews questions.")
    return replace(manifest, argument_threshold=threshold)


def _is_event(predicate: Predicate) -> bool:
    return predicate.eventive and predicate.verb not in LIGHT_VERBS and bool(predicate.arguments)
