"""Evaluation on annotated data: supervised, zero-shot and across ontologies."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from qae.base.loading import load_base
from qae.curation.state import Curation
from qae.curation.types_file import read_toml, read_types
from qae.curation.workbench import Workbench
from qae.datasets.ontology import event_types, has_entity_layer, only_types
from qae.datasets.reading import read_split, split_paths
from qae.datasets.roles import generic_arguments, with_generic_roles
from qae.datasets.writing import write_textee
from qae.errors import QaeError
from qae.evaluation.baseline import baseline_scores, baseline_types
from qae.evaluation.metrics import Counts, count
from qae.evaluation.options import EvalOptions, Roles, Setting
from qae.evaluation.scores import Result, data_counts, scores
from qae.extraction.choosing import detector, keyword_detector, load_extractor
from qae.extraction.extractor import Detect
from qae.extraction.options import ExtractorOptions, Method
from qae.models.device import pick_device
from qae.models.manifest import sentence_hash
from qae.models.model import EventModel, load_model
from qae.progress import Report
from qae.records import GENERIC_ROLES, Event, EventType, Sentence, Words


@dataclass(frozen=True)
class _System:
    method: Method
    name: str
    model: EventModel
    curated: Sequence[EventType]
    seen: frozenset[str]
    """Hashes of the sentences that it was trained or judged on."""
    live: Detect | None = None


def evaluate_data(options: EvalOptions, data: Path, report: Report) -> Result:
    system = _load(options, report)
    manifest, splits = system.model.manifest, split_paths(data)
    gold = read_split(data, options.split).sentences
    train = read_split(data, "train").sentences if "train" in splits else ()
    if options.gold_entities and not has_entity_layer(gold):
        raise QaeError(
            f"{data} has no entity layer, only arguments, which would leak the answer. Drop --gold-entities."
        )
    roles = options.roles or (Roles.GENERIC if _has_generic_roles(system) else Roles.OWN)
    # The ontology, which is to say each type's list of roles, is taken as given.
    ontology = event_types(with_generic_roles(train + gold) if roles == Roles.GENERIC else train + gold)
    if roles == Roles.GENERIC:
        annotated = tuple(sorted({role for event_type in ontology for role in event_type.roles}))
        ontology = [replace(event_type, roles=annotated) for event_type in ontology]
    shared = _type_map(options.type_map, ontology, manifest.types or system.curated)
    asked, queries = _asked(options, system, ontology, shared)
    names = [event_type.name for event_type in asked]
    gold = only_types(gold if roles == Roles.OWN else with_generic_roles(gold), names)
    if options.sample and options.sample < len(gold):
        gold = tuple(random.Random(0).sample(gold, options.sample))
    report(f"Scoring {system.name} on {len(gold):,} sentences of {data}, {options.setting}.")

    supervised = options.setting == Setting.SUPERVISED
    by_keywords = system.method == Method.KEYWORDS
    keywords = baseline_types(
        names, options.keywords, system.curated if supervised or by_keywords else (), train if supervised else ()
    )
    words = [sentence.words for sentence in gold]
    if options.gold_triggers:
        triggers = [[Event(e.type, e.trigger) for e in s.events if s.holds(e.trigger)] for s in gold]
    else:
        triggers = keyword_detector(keywords[0])(words) if by_keywords else _detect(system, words, queries)
    entities = [tuple(sorted({e.span for e in s.entities})) for s in gold] if options.gold_entities else None
    predicted = system.model.attach(words, triggers, asked, entities)
    if roles == Roles.MAPPED:
        predicted = [[replace(e, arguments=generic_arguments(e.arguments)) for e in some] for some in predicted]
    if options.predictions:
        write_textee(
            (replace(s, events=tuple(p), entities=()) for s, p in zip(gold, predicted, strict=True)),
            options.predictions,
        )

    given = [name for name, used in (("triggers", options.gold_triggers), ("entities", options.gold_entities)) if used]
    uses_own_threshold = system.method == Method.TRAINED or (
        system.method == Method.BASE and not any(query.keywords for _, query in queries)
    )
    protocol: Result = {
        "setting": options.setting.value,
        "data": str(data),
        "split": options.split.value if splits else "the whole file",
        "method": system.method.value,
        "model": system.name,
        "arch": manifest.design.arch.value,
        "encoder": manifest.encoder,
        "seed": manifest.seed,
        "types": len(asked),
        "roles": roles.value,
        "gold_inputs": given,
        **data_counts(gold),
        "sentences_seen_in_training": sum(sentence_hash(sentence.words) in system.seen for sentence in gold),
        "trigger_threshold": manifest.trigger_threshold if uses_own_threshold else None,
        "argument_threshold": manifest.argument_threshold,
    }
    result = {
        "protocol": protocol,
        **scores(gold, predicted, options.errors),
        "baseline": baseline_scores(gold, *keywords),
    }
    if not supervised and not by_keywords:
        from qae.base.likeness import look_alikes

        trained = [*manifest.inherited_types, *(event_type.name for event_type in manifest.types)]
        protocol["close_to_trained_types"] = {n: close[:3] for n, close in look_alikes(names, trained).items()}
    if options.setting == Setting.CROSS_ONTOLOGY and shared:
        on_shared = [[event for event in some if event.type in shared] for some in predicted]
        result["shared_types"] = {
            "types": sorted(shared),
            "metrics": scores(only_types(gold, shared), on_shared)["metrics"],
        }
    if system.model.entities is not None and has_entity_layer(gold):
        result["entities"] = _entity_scores(gold, system.model).as_json()
    return result


def _load(options: EvalOptions, report: Report) -> _System:
    assert options.method is not None
    bench = Workbench.open(options.types) if options.types else None
    curated = bench.state.definitions if bench else read_types(options.keywords) if options.keywords else []
    if options.method == Method.LIVE:
        extractor = load_extractor(
            ExtractorOptions(types=options.types, method=Method.LIVE, device=options.device), report
        )
        assert extractor.model is not None
        seen = frozenset(map(sentence_hash, extractor.judged))
        return _System(Method.LIVE, extractor.name, extractor.model, extractor.types, seen, extractor.detect)
    device = pick_device(options.device)
    if device.warning:
        report(device.warning)
    if options.method != Method.TRAINED:
        name = "the base model" if options.method == Method.BASE else "keywords, with the base model's arguments"
        return _System(options.method, name, load_base(device), curated, frozenset())
    assert options.model is not None
    model = load_model(options.model, device)
    curated = curated or (list(model.manifest.types) if model.manifest.curation else [])
    return _System(Method.TRAINED, str(options.model), model, curated, model.manifest.sentence_hashes)


def _has_generic_roles(system: _System) -> bool:
    manifest = system.model.manifest
    if manifest.data:
        return bool(manifest.options.get("generic_roles"))
    return all(set(t.roles) <= set(GENERIC_ROLES) for t in manifest.types or system.curated)


def _type_map(path: Path | None, ontology: Sequence[EventType], own: Sequence[EventType]) -> dict[str, list[EventType]]:
    """For each of the data's types that the model has too, the model's types that mean it."""
    known = {event_type.name.casefold(): event_type for event_type in own}
    theirs = {event_type.name.casefold(): event_type.name for event_type in ontology}
    shared = {name: [known[key]] for key, name in theirs.items() if key in known}
    table = read_toml(path) if path else {}
    for left, value in table.get("types", table).items():
        for right in value if isinstance(value, list) else [value]:
            pair = left.casefold(), str(right).casefold()
            found = next((p for p in (pair, pair[::-1]) if p[0] in theirs and p[1] in known), None)
            if found is None:
                raise QaeError(f"{path}: {left!r} = {right!r} does not pair a type of the data with one of the model.")
            shared.setdefault(theirs[found[0]], []).append(known[found[1]])
    return shared


def _asked(
    options: EvalOptions, system: _System, ontology: list[EventType], shared: dict[str, list[EventType]]
) -> tuple[list[EventType], list[tuple[str, EventType]]]:
    """The types to score, and the queries that find each. A type that the model lacks has only its name."""
    if options.setting == Setting.ZERO_SHOT:
        unseen = [t for t in ontology if system.method != Method.TRAINED or t.name not in shared]
        if not unseen:
            raise QaeError(
                f"{system.name} was trained on all of this data's types, so none is left for zero-shot. "
                "Train with --seen-types N, or score the base model with --method base."
            )
        return unseen, [(t.name, EventType(t.name)) for t in unseen]
    if options.setting == Setting.SUPERVISED and system.method in (Method.TRAINED, Method.LIVE):
        if not shared:
            raise QaeError(
                f"{system.name} has none of this data's types. "
                "Pair them with --type-map, or use --setting cross-ontology."
            )
        if system.model.manifest.options.get("seen_types"):
            ontology = [event_type for event_type in ontology if event_type.name in shared]
    return ontology, [(t.name, query) for t in ontology for query in shared.get(t.name) or [EventType(t.name)]]


def _detect(system: _System, words: Sequence[Words], queries: list[tuple[str, EventType]]) -> list[list[Event]]:
    """Events under the data's names for their types."""
    distinct = list({query.name: query for _, query in queries}.values())
    found = (system.live or detector(system.method, system.model, distinct, Curation()))(words)
    renamed = (
        [replace(e, type=name) for e in some for name, query in queries if query.name == e.type] for some in found
    )
    return [list({(event.type, event.trigger): event for event in some}.values()) for some in renamed]


def _entity_scores(gold: Sequence[Sentence], model: EventModel) -> Counts:
    assert model.entities is not None
    pairs = zip(gold, model.entities.tag([sentence.words for sentence in gold]), strict=True)
    return sum(
        (count("TC", *([Event(e.type, e.span) for e in side] for side in (s.entities, p))) for s, p in pairs), Counts()
    )
