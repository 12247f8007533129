"""qae score"""

from pathlib import Path
from typing import Annotated

import typer

from qae_cli.options import Errors, Json
from qae_cli.results import print_result
from qae_cli.terminal import print_json


def score(
    gold: Annotated[Path, typer.Argument(help="Annotated data.")],
    predicted: Annotated[Path, typer.Argument(help="A system's output, in any annotated format.")],
    errors: Errors = 0,
    as_json: Json = False,
) -> None:
    """Score another system's predictions. Sentences are aligned by id."""
    from qae.evaluation.scores import score_files

    (print_json if as_json else print_result)(score_files(gold, predicted, errors))
