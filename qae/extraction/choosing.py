"""Choosing among the four methods, and loading what the chosen one needs."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from qae.base.loading import base_folder, load_base
from qae.curation.state import CuratedType, Curation
from qae.curation.workbench import DEFAULT_FILE, Workbench, model_folder
from qae.errors import QaeError
from qae.extraction.extractor import Detect, Extractor, judged_sentences
from qae.extraction.options import ExtractorOptions, Method
from qae.extraction.screen import FLOOR, screened
from qae.models.manifest import MANIFEST, read_manifest
from qae.progress import Report, silent
from qae.records import EventType, type_words
from qae.text.keywords import KeywordMatcher

if TYPE_CHECKING:
    from qae.models.model import EventModel


def choose_method(curation: Curation, model: Path, report: Report = silent) -> Method:
    """The trained model if it is up to date, else live if there are judgements, else base."""
    if (model / MANIFEST).is_file():
        if read_manifest(model).curation == curation.fingerprint():
            return Method.TRAINED
        report(f"{model} is out of date: the types or judgements have changed. `qae train` renews it.")
    return Method.LIVE if curation.judgements else Method.BASE


def load_extractor(options: ExtractorOptions, report: Report = silent, types: Sequence[EventType] = ()) -> Extractor:
    """`types` stand in for a curation file, for the keywords and base methods."""
    path = options.types or DEFAULT_FILE
    folder = options.model or model_folder(path)
    method = options.method or (Method.TRAINED if options.model else Method.BASE if types else None)
    standalone = bool(types) or (
        method == Method.TRAINED and not options.types and (options.model or not path.exists())
    )
    bench = None if standalone else Workbench.open(path)
    curation = bench.state if bench else Curation()
    method = method or choose_method(curation, folder, report)
    if method == Method.TRAINED:
        manifest = read_manifest(folder)
        types = manifest.types
        if bench and manifest.curation != curation.fingerprint():
            report(f"{folder} is out of date: {path} has changed since it was trained.")
    elif not (types := types or curation.definitions):
        raise QaeError(f"{path} has no types yet. Define some with `qae curate` or `qae types import`.")
    types = _selected(types, options.only_types)
    judged = judged_sentences(curation, {event_type.name for event_type in types})
    if method == Method.KEYWORDS and not options.arguments:
        return Extractor(method, _name("keywords", types), types, keyword_detector(types), judged=judged)

    from qae.models.device import pick_device
    from qae.models.model import load_model

    device = pick_device(options.device)
    if device.warning:
        report(device.warning)
    if method == Method.TRAINED:
        model, name = load_model(folder, device), _name(folder.resolve().name, _stamps(folder))
    else:
        model = load_base(device, triggers=method != Method.KEYWORDS, arguments=options.arguments)
        name = _name(method, types, _stamps(base_folder()), method == Method.LIVE and curation.fingerprint())
    detect = detector(method, model, types, curation, options.min_score)
    if options.screen and method != Method.KEYWORDS:
        detect = screened(detect, detector(method, model, types, curation, FLOOR), types)
    report(f"Method {method} ({name}), {len(types)} types, on {device}.")
    return Extractor(method, name, types, detect, model if options.arguments else None, judged)


def detector(
    method: Method, model: "EventModel", types: Sequence[EventType], curation: Curation, threshold: float | None = None
) -> Detect:
    """`model` is the trained model for that method, and otherwise the base."""
    if method == Method.KEYWORDS:
        return keyword_detector(types)
    if method == Method.BASE:
        return _base_detector(model, types, threshold)
    if method == Method.TRAINED:
        return partial(model.detect, types=types, threshold=threshold)
    from qae.curation.live import LiveModel

    return partial(LiveModel(model).fit(curation).detect, names=[t.name for t in types], threshold=threshold)


def _base_detector(base: "EventModel", types: Sequence[EventType], threshold: float | None = None) -> Detect:
    """A query blurs its keywords together. So types that have any are found as the live model would before judging."""
    if not any(event_type.keywords for event_type in types):
        return partial(base.detect, types=types, threshold=threshold)
    from qae.curation.live import LiveModel

    unjudged = Curation(tuple(CuratedType(*numbered) for numbered in enumerate(types)))
    return partial(LiveModel(base).fit(unjudged).detect, threshold=threshold)


def keyword_detector(types: Sequence[EventType]) -> Detect:
    """A type with no keywords is matched by the words of its name."""
    return KeywordMatcher(t if t.keywords else replace(t, keywords=name_keywords(t.name)) for t in types).detect


def name_keywords(name: str) -> tuple[str, ...]:
    from qae.text.stopwords import is_content

    return (type_words(name), *filter(is_content, type_words(name).split()))


def _selected(types: Sequence[EventType], names: Sequence[str]) -> list[EventType]:
    known = {event_type.name.casefold(): event_type for event_type in types}
    for name in names:
        if name.casefold() not in known:
            raise QaeError(f"There is no type called {name!r}. There are: {', '.join(t.name for t in types)}.")
    return [known[name] for name in dict.fromkeys(map(str.casefold, names))] or list(types)


def _stamps(folder: Path) -> list[bytes]:
    """Enough of a model to tell it from another: its manifest and the ends of its weights."""
    stamps = [(folder / MANIFEST).read_bytes()]
    for path in sorted(folder.rglob("*.safetensors")):
        with path.open("rb") as stream:
            stream.seek(max(path.stat().st_size - 4096, 0))
            stamps.append(stream.read())
    return stamps


def _name(kind: str, *made_from: object) -> str:
    return f"{kind}@{hashlib.sha256(repr(made_from).encode()).hexdigest()[:8]}"
