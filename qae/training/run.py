"""`qae train`: gather the examples, build the parts, fit them, choose thresholds and save."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import torch
from filelock import FileLock, Timeout

from qae.errors import QaeError
from qae.models.device import Device, pick_device
from qae.models.encoder import Encoder
from qae.models.entities import EntityTagger
from qae.models.hub import LARGE_ENCODER, SMALL_ENCODER
from qae.models.manifest import Manifest, check_replaceable, sentence_hash
from qae.models.model import ARCHITECTURES, EventModel
from qae.models.options import Ablation, Arch, Design
from qae.processes import Processes
from qae.progress import Report, silent
from qae.training.loop import Stage, Trainer
from qae.training.material import Material, from_data, joint_types
from qae.training.options import Only, TrainOptions
from qae.training.stages import argument_stage, entity_stage, trigger_stage
from qae.training.thresholds import tune_arguments, tune_triggers


def train(options: TrainOptions, report: Report = silent) -> EventModel | None:
    """The saved model. Of several processes, only the first saves and returns it."""
    _check(options)
    if options.out.is_dir() and any(options.out.iterdir()):
        report(f"{options.out} will be replaced once the new model is whole. --out names another folder.")
    device = pick_device(options.device)
    processes = Processes.join(options.device)
    report = report if processes.is_main else silent
    if device.warning:
        report(device.warning)
    materials = [from_data(path, options) for path in options.data]
    fingerprint = ""
    if options.types:
        from qae.training.curated import from_curation

        material, fingerprint = from_curation(options, device, report)
        materials.append(material)
    for material in materials:
        report(material.summary)

    torch.manual_seed(options.seed)
    model, stages = _build(materials, options, device)
    model.manifest = replace(model.manifest, curation=fingerprint)
    report(
        f"Training {options.arch} on {model.manifest.encoder}, seed {options.seed}, on {device}: "
        f"{_estimate(stages, device)}."
    )
    with _checkpoints(options, model.manifest, processes, report) as folder:
        trainer = Trainer(device, options.seed, folder, report, processes)
        for stage in stages:
            trainer.fit(stage)
        model.place(device)
        if processes.is_main:
            _tune(model, materials, {stage.name for stage in stages}, report)
            model.save(options.out)
    return model if processes.is_main else None


def _check(options: TrainOptions) -> None:
    check_replaceable(options.out)
    if options.without and options.arch != Arch.PAPER:
        raise QaeError("--without takes parts out of the paper's model. Add --arch paper.")
    if options.qa_binary and options.arch != Arch.QA:
        raise QaeError("--qa-binary is a form of the QA baseline. Add --arch qa.")
    if options.from_base and (options.arch != Arch.FAST or options.encoder):
        raise QaeError("The base model is `fast` and has its own encoder: drop --from-base, or --arch and --encoder.")
    if options.seen_types and not options.data:
        raise QaeError("--seen-types hides types of annotated data. Add --data.")


def _build(materials: list[Material], options: TrainOptions, device: Device) -> tuple[EventModel, list[Stage]]:
    from qae.base.loading import base_manifest, load_base

    types = joint_types(materials)
    trigger_kind, argument_kind = ARCHITECTURES[options.arch]
    arguments = [example for material in materials for example in material.arguments]
    # A curation file has few argument labels or none, so its argument model is the base's.
    base_arguments = options.from_base or options.types is not None
    base_triggers = base_arguments and options.arch == Arch.FAST and not options.encoder
    learns_arguments = options.only != Only.TRIGGERS and any(e.arguments or base_arguments for e in arguments)
    with_entities = (
        learns_arguments
        and argument_kind.uses_entities
        and not base_arguments
        and Ablation.ENTITY_DETECTION not in options.without
        and all(material.entities for material in materials)
    )
    tagged = [sentence for material in materials for sentence in material.entities] if with_entities else []
    design = Design(
        arch=options.arch,
        without=options.without,
        qa_binary=options.qa_binary,
        types=tuple(t.name for t in types),
        roles=tuple(sorted({role for t in types for role in t.roles})),
        entity_types=tuple(sorted({entity.type for sentence in tagged for entity in sentence.entities})),
    )
    larger = options.data and device.where.type == "cuda" and options.arch != Arch.CNN
    encoder = options.encoder or (LARGE_ENCODER if larger else SMALL_ENCODER)
    triggers = [example for material in materials for example in material.triggers]
    manifest = Manifest(
        design=design,
        encoder=base_manifest().encoder if base_triggers else encoder,
        types=types,
        trigger_threshold=min(material.threshold for material in materials),
        seed=options.seed,
        options=_as_json(options) | {"base_arguments": base_arguments},
        data=tuple(str(path.resolve()) for path in options.data),
        inherited_types=base_manifest().inherited_types if base_triggers else (),
        sentence_hashes=frozenset(sentence_hash(example.words) for example in triggers),
    )
    model, stages = EventModel(manifest), []
    base = load_base(None) if base_arguments else None
    if options.only != Only.ARGUMENTS:
        model.triggers = base.triggers if base and base_triggers else trigger_kind(Encoder.load(encoder), design)
        assert model.triggers is not None
        stages.append(trigger_stage(model.triggers, triggers, types, options))
    if base and options.only != Only.TRIGGERS:
        model.arguments = base.arguments
        model.manifest = replace(manifest, argument_threshold=base.manifest.argument_threshold)
    if with_entities:
        model.entities = EntityTagger(Encoder.load(encoder), design)
        stages.append(entity_stage(model.entities, tagged, options))
    if learns_arguments:
        model.arguments = model.arguments or argument_kind(Encoder.load(encoder), design)
        examples = arguments if with_entities else [replace(example, entities=None) for example in arguments]
        # A handful of corrections should adjust the base's argument model, not retrain it.
        gentle = replace(options, epochs=options.epochs or 4, learning_rate=options.learning_rate or 5e-5)
        stages.append(argument_stage(model.arguments, examples, options if options.data else gentle))
    if not stages:
        raise QaeError("There are no argument labels to train on. Drop --only arguments.")
    return model, stages


def _tune(model: EventModel, materials: list[Material], trained: set[str], report: Report) -> None:
    held_out = [held for material in materials for held in material.held_out]
    if held_out and "triggers" in trained:
        threshold, f1 = tune_triggers(model, held_out, "TC" if model.manifest.data else "TC-overlap")
        model.manifest = replace(model.manifest, trigger_threshold=threshold)
        # A curation's held-out labels are mostly the live model's, so a score on them is not accuracy.
        score = "" if model.manifest.curation else f": TC {f1:.1f}"
        report(f"Trigger threshold {threshold}, from the held-out sentences{score}.")
    if "arguments" in trained and any(e.arguments for h in held_out for s in h.sentences for e in s.events):
        threshold, f1 = tune_arguments(model, held_out)
        model.manifest = replace(model.manifest, argument_threshold=threshold)
        report(f"Argument threshold {threshold}: AC {f1:.1f} on the held-out sentences, given gold triggers.")


def _estimate(stages: list[Stage], device: Device) -> str:
    """A rough guide, from the arithmetic in the steps and the usual speed of such a device."""
    per_core = 1.4e11 if device.dtype == torch.bfloat16 else 5e10
    speed = per_core * torch.get_num_threads() ** 0.85 if device.is_cpu else 5e12
    seconds = 0.0
    for stage in stages:
        weights = sum(p.numel() for p in stage.model.parameters() if p.requires_grad) * (8 if stage.adadelta else 1)
        seconds += sum(max(6 * weights * step.tokens / speed, 0.03) for step in stage.steps)
    steps = sum(len(stage.steps) for stage in stages)
    return f"{steps:,} steps, about " + (f"{seconds / 60:.0f} minutes" if seconds > 90 else "a minute")


def _as_json(options: TrainOptions) -> dict[str, Any]:
    settings = {key: value for key, value in asdict(options).items() if key not in ("out", "resume", "device")}
    return dict(json.loads(json.dumps(settings, default=str)))


@contextmanager
def _checkpoints(options: TrainOptions, manifest: Manifest, processes: Processes, report: Report) -> Iterator[Path]:
    """The folder for this run's checkpoints, beside the model. It is removed once the model is saved."""
    folder = options.out.resolve().with_name(options.out.resolve().name + ".checkpoint")
    if not processes.is_main:
        processes.wait()
        yield folder
        return
    folder.mkdir(parents=True, exist_ok=True)
    identity = json.dumps([manifest.options, manifest.encoder, manifest.curation, sorted(manifest.sentence_hashes)])
    marker, saved = folder / "run.json", list(folder.glob("*.pt"))
    try:
        lock = FileLock(folder / "lock").acquire(timeout=0)
    except Timeout as error:
        raise QaeError(f"Another run is training {options.out}. Wait for it, or choose another --out.") from error
    with lock:
        if options.resume and saved and marker.read_text() != identity:
            raise QaeError("The checkpoint is from other data or options. Restore them, or drop --resume.")
        if options.resume:
            report("Going on from the checkpoint." if saved else "There is no checkpoint: starting afresh.")
        elif saved:
            report("Starting afresh. --resume would have gone on from an earlier run's checkpoint.")
            for path in saved:
                path.unlink()
        marker.write_text(identity)
        processes.wait()
        yield folder
    shutil.rmtree(folder, ignore_errors=True)
