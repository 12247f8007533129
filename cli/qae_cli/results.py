"""Scores as tables."""

from typing import Any

from rich.text import Text

from qae.evaluation.intervals import described
from qae.text.tokens import one_line
from qae_cli.terminal import print_table, say


def print_result(result: dict[str, Any]) -> None:
    protocol = dict(result["protocol"])
    close = protocol.pop("close_to_trained_types", {})
    shown = {key: ", ".join(value) or "none" if isinstance(value, list) else value for key, value in protocol.items()}
    say("; ".join(f"{key.replace('_', ' ')}: {value}" for key, value in shown.items() if value is not None), "dim")
    say("")
    (_print_systems if "systems" in result else _print_metrics)(result)
    if close:
        say("")
        say("Close to types that the model was trained on, so not strictly zero-shot:")
        for name in list(close)[:12]:
            say(Text(f"  {one_line(name)}: {one_line(', '.join(close[name]))}"))
        if len(close) > 12:
            say(f"and {len(close) - 12} more, which --json lists.")
    for error in result.get("errors", []):
        before, text, after = (one_line(error[key]) for key in ("before", "text", "after"))
        label = one_line(f"{error['kind']} {error['label']} ({error['sentence_id']}):")
        say(Text.assemble((label, "dim"), f" {before} ", (f"[{text}]", "bold"), f" {after}"))
    for line in result.get("notes", []):
        say("")
        say(line, "yellow")


def _percent(value: float | None) -> str:
    return "" if value is None else f"{value:.1f}"


def _interval(bounds: list[float] | None) -> str:
    return f"{bounds[0]:.1f}–{bounds[1]:.1f}" if bounds else ""


def _print_metrics(result: dict[str, Any]) -> None:
    baseline = result["baseline"]
    metrics = {name: m for name, m in result["metrics"].items() if m["gold"] or name == "TC"}
    metrics |= {
        f"{name}, shared types": m
        for name, m in result.get("shared_types", {}).get("metrics", {}).items()
        if name in ("TC", "AC", "AC+")
    }
    metrics |= {"entities": result["entities"]} if "entities" in result else {}
    print_table(
        ["metric", "precision", "recall", "F1", "95% interval", "words", "keywords' F1"],
        [
            [
                name,
                *(_percent(m[key]) for key in ("precision", "recall", "f1")),
                _interval(m.get("f1_interval")),
                _percent(m["mean_span_length"]),
                _percent(baseline.get("metrics", {}).get(name, {}).get("f1")),
            ]
            for name, m in metrics.items()
        ],
    )
    if baseline:
        say(f'The keyword baseline is {baseline["source"]}. "words" is the mean length of a predicted span.', "dim")
    say("")
    print_table(
        ["type", "gold", "TI", "TC", "TC-overlap", "AC", "keywords' TC"],
        [
            [
                name,
                m["TC"]["gold"],
                *(
                    _percent(m[metric]["f1"] if m[metric]["gold"] else None)
                    for metric in ("TI", "TC", "TC-overlap", "AC")
                ),
                _percent(baseline.get("per_type", {}).get(name, {}).get("TC", {}).get("f1")),
            ]
            for name, m in result["per_type"].items()
        ],
    )


def _print_systems(result: dict[str, Any]) -> None:
    measures = list(dict.fromkeys(name for system in result["systems"].values() for name in system))
    header = ["system", *(name.replace("_", " ") for name in measures)]
    print_table(
        header, [[name, *(described(system.get(m)) for m in measures)] for name, system in result["systems"].items()]
    )
    say("")
    say(f"By type, for {result['protocol']['system']}:", "dim")
    print_table(
        ["type", *header[1:]],
        [[name, *(described(row.get(m)) for m in measures)] for name, row in result["per_type"].items()],
    )
