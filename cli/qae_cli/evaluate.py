"""qae eval"""

from pathlib import Path
from typing import Annotated

import typer

from qae.evaluation.options import EvalOptions, Roles, Setting, Split
from qae.extraction.options import Method
from qae_cli.options import Device, Errors, Json, MaybeTypesFile
from qae_cli.results import print_result
from qae_cli.terminal import print_json, reporting


def evaluate(
    setting: Annotated[Setting, typer.Option(case_sensitive=False, help="The protocol.")] = Setting.SUPERVISED,
    data: Annotated[Path | None, typer.Option(help="Annotated data.", show_default="the model's")] = None,
    split: Annotated[Split, typer.Option(case_sensitive=False, help="Tune on dev, and report test.")] = Split.TEST,
    model: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A trained model.", show_default="the newest *.model here")
    ] = None,
    types: MaybeTypesFile = None,
    method: Annotated[Method | None, typer.Option(case_sensitive=False, help="How to find triggers.")] = None,
    keywords: Annotated[Path | None, typer.Option(metavar="FILE.toml", help="The baseline's keywords.")] = None,
    type_map: Annotated[
        Path | None, typer.Option(metavar="FILE.toml", help="Pairs the data's types with the model's.")
    ] = None,
    gold_triggers: Annotated[bool, typer.Option("--gold-triggers", help="Give the model the gold triggers.")] = False,
    gold_entities: Annotated[bool, typer.Option("--gold-entities", help="Give the model the gold entities.")] = False,
    roles: Annotated[
        Roles | None,
        typer.Option(
            help="The data's roles, generic ones, or the data's mapped afterwards.", show_default="the model's kind"
        ),
    ] = None,
    sample: Annotated[int | None, typer.Option(min=1, metavar="N", help="Score N sentences drawn at random.")] = None,
    errors: Errors = 0,
    predictions: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write the predictions, as TextEE.")
    ] = None,
    device: Device = "auto",
    as_json: Json = False,
) -> None:
    """Score a model beside the keyword baseline. It never trains."""
    from qae.datasets.writing import refuse_existing
    from qae.evaluation import run

    if predictions:
        refuse_existing(predictions)
    options = EvalOptions(
        setting=setting,
        data=data,
        split=split,
        model=model,
        types=types,
        method=method,
        keywords=keywords,
        type_map=type_map,
        gold_triggers=gold_triggers,
        gold_entities=gold_entities,
        roles=roles,
        sample=sample,
        errors=errors,
        predictions=predictions,
        device=device,
    )
    with reporting() as report:
        result = run.evaluate(options, report)
    (print_json if as_json else print_result)(result)
