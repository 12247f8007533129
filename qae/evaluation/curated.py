"""Evaluation on a curation file. Only what the user judged counts as truth, never what keywords matched."""

import zlib
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from qae.base.likeness import look_alikes
from qae.base.loading import load_base
from qae.curation.audit import measure
from qae.curation.live import LiveModel
from qae.curation.state import Curation, Judgement
from qae.curation.workbench import Workbench
from qae.evaluation.intervals import share
from qae.evaluation.options import EvalOptions, Setting
from qae.evaluation.scores import Result
from qae.extraction.choosing import detector, keyword_detector
from qae.extraction.extractor import Detect
from qae.extraction.options import Method
from qae.models.device import pick_device
from qae.models.manifest import sentence_hash
from qae.models.model import EventModel, load_model
from qae.progress import Report
from qae.records import Event, EventType

KEYWORDS, BY_NAME, BASE, LIVE, TRAINED = "keywords", "base, by name alone", "base", "live", "trained"
_FOLDS = 5
_ALMOST_ZERO = 1e-4

Measures = dict[str, Any]
# Measures for some of the types, given as names and ids.
Scored = Callable[[dict[str, int]], Measures]


def evaluate_curation(options: EvalOptions, bench: Workbench, report: Report) -> Result:
    curation, device = bench.state, pick_device(options.device)
    if device.warning:
        report(device.warning)
    base = load_base(device)
    trained = load_model(options.model, device) if options.model else None
    if trained and not {t.name for t in trained.manifest.types} & {t.name for t in curation.types}:
        report(f"{options.model} has none of the types of {bench.path}, and is left out.")
        trained = None
    zero_shot = options.setting == Setting.ZERO_SHOT
    named = [EventType(t.name) for t in curation.types] if zero_shot else curation.definitions
    base_name = BY_NAME if zero_shot else BASE
    systems = (_on_audit if curation.audit else _on_judgements)(curation, base, base_name, named, trained)
    wanted = {Method.KEYWORDS: KEYWORDS, Method.LIVE: LIVE, Method.TRAINED: TRAINED}.get(options.method or Method.BASE)
    chosen = next((name for name in systems if wanted and name.startswith(wanted)), base_name)
    ids = {curated.name: curated.id for curated in curation.types}
    measured = {name: scored(ids) for name, scored in systems.items()}
    protocol: dict[str, Any] = {
        "setting": options.setting.value,
        "curation": str(bench.path),
        "truth": "the audit" if curation.audit else "judged snippets",
        "judgements": len(curation.judgements),
        "audit_sentences": len(curation.audit),
        "system": chosen,
        "model": str(options.model) if trained else None,
        "gold_inputs": [],
    }
    if zero_shot:
        close = look_alikes(list(ids), base.manifest.inherited_types)
        protocol["close_to_trained_types"] = {name: types[:3] for name, types in close.items()}
    return {
        "protocol": protocol,
        "metrics": _as_metrics(measured[chosen]),
        "per_type": {name: systems[chosen]({name: type_id}) for name, type_id in ids.items()},
        "baseline": {"source": "the curation file's keywords", "metrics": _as_metrics(measured[KEYWORDS])},
        "systems": measured,
        "notes": _notes(curation, trained, measured),
    }


def _on_audit(
    curation: Curation, base: EventModel, base_name: str, named: Sequence[EventType], trained: EventModel | None
) -> dict[str, Scored]:
    sentences = [item.sentence.words for item in curation.audit]
    systems = {KEYWORDS: (Method.KEYWORDS, base, curation.definitions), base_name: (Method.BASE, base, [*named])}
    if curation.judgements:
        systems[LIVE] = Method.LIVE, base, curation.definitions
    if trained:
        systems[TRAINED] = Method.TRAINED, trained, [*trained.manifest.types]
    scored: dict[str, Scored] = {}
    for name, (method, model, types) in systems.items():
        found = detector(method, model, types, curation)(sentences)
        scored[name] = partial(measure, curation.audit, model.attach(sentences, found, curation.definitions))
    return scored


def _on_judgements(
    curation: Curation, base: EventModel, base_name: str, named: Sequence[EventType], trained: EventModel | None
) -> dict[str, Scored]:
    def scored(judgements: Sequence[Judgement], detect: Detect, threshold: float) -> Scored:
        return partial(_on_snippets, judgements, detect([j.snippet.words for j in judgements]), threshold)

    def of_model(judgements: Sequence[Judgement], model: EventModel, types: Sequence[EventType]) -> Scored:
        if model is base and any(event_type.keywords for event_type in types):
            return of_live(judgements, folds=1)
        detect = partial(model.detect, types=types, threshold=_ALMOST_ZERO)
        return scored(judgements, detect, model.manifest.trigger_threshold)

    def of_live(judgements: Sequence[Judgement], folds: int) -> Scored:
        """Each fold is scored by a model that knows the others. With one fold, that is the base method."""
        found: dict[Judgement, list[Event]] = {}
        for fold in range(folds):
            hidden = {j for j in everything if zlib.crc32(j.snippet.doc_id.encode()) % folds == fold}
            live.fit(curation.without(hidden))
            for j in hidden:
                [score] = live.scores(j.type_id, [j.snippet])
                found[j] = [Event(curation.type(j.type_id).name, j.snippet.span, score=score)]
        return partial(_on_snippets, judgements, [found[j] for j in judgements], live.threshold)

    everything, live = curation.judgements, LiveModel(base)
    systems: dict[str, Scored] = {
        KEYWORDS: scored(everything, keyword_detector(curation.definitions), 1.0),
        base_name: of_model(everything, base, named),
        f"{LIVE}, cross-validated": of_live(everything, _FOLDS),
    }
    seen = trained.manifest.sentence_hashes if trained else frozenset()
    if trained and (held_out := [j for j in everything if sentence_hash(j.snippet.words) not in seen]):
        systems[f"{TRAINED}, on held-out snippets"] = of_model(held_out, trained, trained.manifest.types)
        systems[f"{base_name}, on the same"] = of_model(held_out, base, named)
    return systems


def _on_snippets(
    judgements: Sequence[Judgement], predicted: Sequence[Sequence[Event]], threshold: float, ids: dict[str, int]
) -> Measures:
    """Ranking is the chance that an accepted snippet outscores a rejected one (the area under the ROC curve)."""
    from sklearn.metrics import roc_auc_score

    verdicts, scores = [], []
    for judgement, events in zip(judgements, predicted, strict=True):
        if judgement.type_id in ids.values():
            span = judgement.snippet.span
            own = (e.score for e in events if ids.get(e.type) == judgement.type_id and e.trigger.overlaps(span))
            verdicts.append(judgement.accepted)
            scores.append(max(own, default=0.0))
    found = [accepted for accepted, score in zip(verdicts, scores, strict=True) if score >= threshold]
    ranking = round(100 * float(roc_auc_score(verdicts, scores)), 1) if len(set(verdicts)) == 2 else None
    return {
        "trigger_precision": share(sum(found), len(found)),
        "ranking": {"value": ranking, "accepted": sum(verdicts), "rejected": len(verdicts) - sum(verdicts)},
    }


def _as_metrics(measures: Measures) -> Result:
    precision = measures["trigger_precision"]["value"]
    recall = measures.get("trigger_recall", {}).get("value")
    f1 = None if precision is None or recall is None else round(2 * precision * recall / (precision + recall or 1), 1)
    return {"TC-overlap": {"precision": precision, "recall": recall, "f1": f1}}


def _notes(curation: Curation, trained: EventModel | None, measured: dict[str, Measures]) -> list[str]:
    if curation.audit:
        notes = [
            "Brackets hold 95% intervals, widened for predictions that the audit has not judged. A system with "
            "many of those is scored only on the sentences that were read in full, as recall always is."
        ]
    else:
        notes = [
            "These are the snippets that you judged, most of them chosen for being hard, so this is not accuracy "
            "on the corpus, and recall is unknown. For both, audit: press A in `qae curate`. Ranking is how "
            "often an accepted snippet outscores a rejected one."
        ]
    if trained and trained.manifest.curation != curation.fingerprint():
        notes.append("The trained model is out of date: `qae train` renews it.")
    if trained and not any(name.startswith(TRAINED) for name in measured):
        notes.append("The trained model learned from every judgement, so only an audit can score it.")
    return notes
