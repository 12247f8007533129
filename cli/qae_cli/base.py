"""qae base: the shipped base model."""

from pathlib import Path
from typing import Annotated

import typer

from qae.models.hub import SMALL_ENCODER
from qae.training.options import Only
from qae_cli.options import Device, Seed
from qae_cli.terminal import reporting, say

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="Rebuild the base model.")


@app.command()
def build(
    data: Annotated[Path, typer.Argument(help="The folder that `qae data get base` filled.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The new base model's folder.")],
    encoder: Annotated[
        str, typer.Option(metavar="NAME", help="A Hugging Face encoder, by name or folder.")
    ] = SMALL_ENCODER,
    hold_out: Annotated[
        list[str] | None, typer.Option(metavar="TYPE", help="Leave out this type's look-alikes. It may be repeated.")
    ] = None,
    only: Annotated[
        Only | None, typer.Option(help="Rebuild one half, and copy the other from the base model in use.")
    ] = None,
    share: Annotated[float, typer.Option(min=0, max=1, help="The share of the usual steps to train for.")] = 1.0,
    seed: Seed = 0,
    device: Device = "auto",
) -> None:
    """Train a base model on GENEVA, PropBank, QANom and QA-SRL. Set QAE_BASE to its folder to use it."""
    from qae.base import recipe

    wanted = recipe.Recipe(
        data=data,
        out=out,
        encoder=encoder,
        hold_out=tuple(hold_out or ()),
        only=only,
        share=share,
        seed=seed,
        device=device,
    )
    with reporting() as report:
        recipe.build(wanted, report)
    say(f"Saved {out}. Use it with QAE_BASE={out}.")
