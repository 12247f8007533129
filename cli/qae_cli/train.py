"""qae train"""

from pathlib import Path
from typing import Annotated

import typer

from qae.curation.workbench import DEFAULT_FILE, model_folder
from qae.models.options import Ablation, Arch
from qae.training.options import Only, TrainOptions
from qae_cli.options import Device, MaybeTypesFile, Seed
from qae_cli.terminal import reporting, say


def train(
    types: MaybeTypesFile = None,
    corpus: Annotated[Path | None, typer.Option(help="The corpus, if it has moved.")] = None,
    data: Annotated[list[Path] | None, typer.Option(help="Annotated data. Repeat it to train one joint model.")] = None,
    arch: Annotated[Arch, typer.Option(case_sensitive=False, help="The architecture.")] = Arch.FAST,
    encoder: Annotated[
        str | None, typer.Option(metavar="NAME", help="A Hugging Face encoder, by name or folder.")
    ] = None,
    from_base: Annotated[bool, typer.Option("--from-base", help="With --data, start from the base model.")] = False,
    seen_types: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Train on the N commonest types only.")
    ] = None,
    generic_roles: Annotated[
        bool, typer.Option("--generic-roles", help="Map the data's roles to Actor, Place and Time.")
    ] = False,
    without: Annotated[
        list[Ablation] | None, typer.Option(metavar="PART", help=f"Ablate the paper's model: {', '.join(Ablation)}.")
    ] = None,
    qa_binary: Annotated[
        bool, typer.Option("--qa-binary", help="With --arch qa, ask one question for each type.")
    ] = False,
    only: Annotated[Only | None, typer.Option(help="Train one half of the model.")] = None,
    epochs: Annotated[int | None, typer.Option(min=1, help="Passes over the examples.")] = None,
    learning_rate: Annotated[float | None, typer.Option(min=0, help="The encoder's peak learning rate.")] = None,
    positive_weight: Annotated[
        float | None, typer.Option(min=0, help="The weight of positive examples.", show_default="3 for cnn, else 1")
    ] = None,
    seed: Seed = 0,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The model's folder.", show_default="my_types.model")
    ] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Go on from the last checkpoint.")] = False,
    device: Device = "auto",
) -> None:
    """Train a model on a curation file, on annotated data, or on both."""
    from qae.training import run

    types = types or (None if data else DEFAULT_FILE)
    options = TrainOptions(
        out=out or model_folder(types or DEFAULT_FILE),
        types=types,
        corpus=corpus,
        data=tuple(data or ()),
        arch=arch,
        encoder=encoder,
        from_base=from_base,
        seen_types=seen_types,
        generic_roles=generic_roles,
        without=tuple(without or ()),
        qa_binary=qa_binary,
        only=only,
        epochs=epochs,
        learning_rate=learning_rate,
        positive_weight=positive_weight,
        seed=seed,
        device=device,
        resume=resume,
    )
    with reporting() as report:
        saved = run.train(options, report)
    if saved:
        say(f"Saved {options.out}.")
