"""qae data: annotated data."""

from pathlib import Path
from typing import Annotated

import typer

from qae.datasets import splitting
from qae.datasets.downloading import SOURCES, download
from qae.datasets.ontology import statistics
from qae.datasets.reading import read_data, split_paths
from qae.datasets.roles import with_generic_roles, with_paper_protocol
from qae.datasets.writing import Format, refuse_existing, write
from qae.files import replacing
from qae.records import Sentence
from qae_cli.options import DataPath, Json, Seed
from qae_cli.terminal import note, print_json, print_table, reporting, say

app = typer.Typer(
    no_args_is_help=True, rich_markup_mode=None, help="Count, convert, split and download annotated data."
)

PaperProtocol = Annotated[
    bool, typer.Option("--paper-protocol", help="For ACE and ERE: seven entity types, and no Time or Value arguments.")
]
GenericRoles = Annotated[bool, typer.Option("--generic-roles", help="Map roles to Actor, Place and Time.")]


@app.command()
def stats(data: DataPath, as_json: Json = False) -> None:
    """Count documents, sentences, events and arguments, and spans that were repaired or dropped."""
    parts = {split: read_data(path) for split, path in split_paths(data).items()}
    splits = {split: statistics([part]) for split, part in parts.items()}
    whole = statistics(list(parts.values()) or [read_data(data)])
    if as_json:
        print_json(whole | {"splits": splits})
    else:
        print_table(
            ["", *splits, "all"],
            [[key.replace("_", " "), *(s[key] for s in splits.values()), whole[key]] for key in whole],
        )


@app.command()
def convert(
    data: DataPath,
    to: Annotated[Format, typer.Option(case_sensitive=False, help="The format to write.")],
    out: Annotated[
        Path, typer.Option(metavar="PATH", help="A file for TextEE; a folder for brat, or for data with splits.")
    ],
    paper_protocol: PaperProtocol = False,
    generic_roles: GenericRoles = False,
) -> None:
    """Write annotated data as TextEE or brat. Splits stay apart."""
    refuse_existing(out)
    with replacing(out) as fresh:
        splits = split_paths(data) if not out.suffix or to == Format.BRAT else {}
        ending = ".json" if to == Format.TEXTEE else ""
        for source, target in [(path, fresh / (split + ending)) for split, path in splits.items()] or [(data, fresh)]:
            sentences = _read(source, paper_protocol)
            write(with_generic_roles(sentences) if generic_roles else sentences, to, target)
    say(f"Wrote {out}.")


@app.command()
def split(
    data: DataPath,
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new folder for train, dev and test, as TextEE.")],
    dev: Annotated[float, typer.Option(min=0, max=1, help="The share of documents for dev.")] = 0.1,
    test: Annotated[float, typer.Option(min=0, max=1, help="The share of documents for test.")] = 0.1,
    lists: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Split by the document lists train*, dev* and test* here.")
    ] = None,
    paper_protocol: PaperProtocol = False,
    seed: Seed = 0,
) -> None:
    """Split annotated data by document."""
    sentences = _read(data, paper_protocol)
    splits = splitting.by_lists(sentences, lists) if lists else splitting.at_random(sentences, dev, test, seed)
    splitting.write_splits(splits, out)
    print_table(
        ["split", "documents", "sentences"],
        [[name, len({s.doc_id for s in some}), len(some)] for name, some in splits.items()],
    )
    if left := len(sentences) - sum(map(len, splits.values())):
        note(f"{left:,} sentences are in documents that no list names, and were left out.")


@app.command()
def get(
    name: Annotated[str, typer.Argument(help=f"One of {', '.join(SOURCES)}, or `base` for all of them.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The set goes in a folder of its name here.")] = Path("data"),
    mirror: Annotated[
        str, typer.Option(metavar="URL", help="A git host with the same repositories.")
    ] = "https://github.com",
) -> None:
    """Download an open data set from its makers, at a pinned commit."""
    with reporting() as report:
        for one in SOURCES if name == "base" else [name]:
            say(f"{download(one, out, mirror, report)}")


def _read(data: Path, paper_protocol: bool) -> tuple[Sentence, ...]:
    dataset = read_data(data)
    if dataset.repaired or dataset.dropped:
        note(f"{data}: {dataset.repaired:,} spans were repaired, and {dataset.dropped:,} are not in their text.")
    return with_paper_protocol(dataset.sentences) if paper_protocol else dataset.sentences
