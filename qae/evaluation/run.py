"""`qae eval`: working out what there is to score, from the options and the files in the current folder."""

from dataclasses import replace
from pathlib import Path

from qae.curation.workbench import DEFAULT_FILE, Workbench, model_folder
from qae.errors import QaeError
from qae.evaluation.options import EvalOptions, Setting
from qae.evaluation.scores import Result
from qae.extraction.choosing import choose_method
from qae.extraction.options import Method
from qae.files import samples_folder
from qae.models.manifest import MANIFEST, read_manifest
from qae.progress import Report, silent

MIN_JUDGEMENTS = 20


def newest_model(folder: Path) -> Path | None:
    manifests = sorted(folder.glob(f"*.model/{MANIFEST}"), key=lambda path: path.stat().st_mtime)
    return manifests[-1].parent if manifests else None


def evaluate(options: EvalOptions, report: Report = silent) -> Result:
    options = _with_defaults(options, report)
    if options.data:
        from qae.evaluation.annotated import evaluate_data

        return evaluate_data(options, options.data, report)
    if options.types:
        bench = Workbench.open(options.types)
        if bench.state.audit or len(bench.state.judgements) >= MIN_JUDGEMENTS:
            from qae.evaluation.curated import evaluate_curation

            return evaluate_curation(options, bench, report)
        return _demo(
            options,
            f"{options.types} has {len(bench.state.judgements)} judgements, and a figure needs {MIN_JUDGEMENTS}",
            report,
        )
    return _demo(options, "There is no curation file or model here", report)


def _with_defaults(options: EvalOptions, report: Report) -> EvalOptions:
    model, data, types, method = options.model, options.data, options.types, options.method
    if model is None and types:
        model = model_folder(types) if (model_folder(types) / MANIFEST).is_file() else None
    elif model is None and (method in (None, Method.TRAINED) or not data) and (model := newest_model(Path())):
        report(f"Using {model}, the newest model here.")
    manifest = read_manifest(model) if model else None
    if manifest and manifest.data and not data and not types:
        data = Path(manifest.data[0])
        report(f"Using {data}, which {model} was trained on. --data names other data.")
    if types is None and (not data or method == Method.LIVE):
        trained_on = [Path(manifest.options["types"])] if manifest and manifest.options.get("types") else []
        types = next((path for path in (*trained_on, DEFAULT_FILE) if path.exists()), None)
        if types:
            report(f"Using {types}.")
    if method == Method.TRAINED and model is None:
        raise QaeError("There is no trained model here. Run `qae train`, or name one with --model.")
    if method is None and options.setting == Setting.ZERO_SHOT and not (manifest and manifest.data):
        method = Method.TRAINED if options.model and data else Method.BASE
    if method is None and types and not options.model:
        method = choose_method(Workbench.open(types).state, model_folder(types), report)
    method = method or (Method.TRAINED if model else Method.BASE)
    return replace(options, model=model, data=data, types=types, method=method)


def _demo(options: EvalOptions, why: str, report: Report) -> Result:
    from qae.evaluation.annotated import evaluate_data

    gold = samples_folder() / "gold.jsonl"
    sample = EvalOptions(setting=Setting.ZERO_SHOT, method=Method.BASE, errors=options.errors, device=options.device)
    result = evaluate_data(sample, gold, report)
    result["protocol"] |= {"data": "the bundled sample", "split": "all", "demo": True}
    result["notes"] = [
        f"DEMO. {why}, so these scores are on the bundled sample: invented articles with model-labelled gold. "
        "They say nothing of your types.",
        "For a real figure, run `qae curate CORPUS`, judge snippets (v) and audit (A); "
        "or give annotated data with --data.",
    ]
    return result
