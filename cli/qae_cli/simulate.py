"""qae simulate"""

from pathlib import Path
from typing import Annotated

import typer

from qae.curation.workbench import DEFAULT_FILE
from qae_cli.options import DataPath, Device, Json, Seed, TypesFile
from qae_cli.terminal import print_json, print_table, reporting, say


def simulate(
    data: DataPath,
    keywords: Annotated[Path, typer.Option(metavar="FILE.toml", help="The types and keywords to start from.")],
    judgements: Annotated[int, typer.Option(min=0, metavar="N", help="Snippets to judge for each type.")],
    seed: Seed = 0,
    types: TypesFile = DEFAULT_FILE,
    device: Device = "auto",
    as_json: Json = False,
) -> None:
    """Play a curator who answers the review queue from a data set's training labels."""
    from qae.curation import simulation

    with reporting() as report:
        bench = simulation.simulate(data, keywords, types, judgements, seed, device, report)
    counts = {
        t.name: [sum(j.accepted == verdict for j in t.judgements) for verdict in (True, False)]
        for t in bench.state.types
    }
    if as_json:
        print_json(
            {"types": str(types), "judgements": {n: {"accepted": y, "rejected": x} for n, (y, x) in counts.items()}}
        )
    else:
        print_table(["type", "accepted", "rejected"], [[name, *row] for name, row in counts.items()])
        say(f"Wrote {types}. Score it: qae eval --data {data} --types {types}")
