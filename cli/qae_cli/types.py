"""qae types: the workbench without a screen."""

from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from qae.curation.search import Search
from qae.curation.types_file import as_toml, read_types
from qae.curation.workbench import DEFAULT_FILE, Workbench
from qae.datasets.writing import Format, refuse_existing, write
from qae.errors import QaeError
from qae.files import replacing
from qae.text.corpus import Corpus
from qae.text.tables import Columns
from qae_cli.curate import Switch, open_on
from qae_cli.index import indexed
from qae_cli.options import DateColumn, IdColumn, Json, TextColumn, TypesFile
from qae_cli.terminal import note, print_json, print_table, say

app = typer.Typer(
    no_args_is_help=True, rich_markup_mode=None, help="Import, export, list and extend types without a screen."
)


class Export(StrEnum):
    TOML = "toml"
    TEXTEE = "textee"
    BRAT = "brat"


@app.command("import")
def import_(
    file: Annotated[Path, typer.Argument(metavar="FILE.toml", help="A types file.")],
    corpus: Annotated[Path | None, typer.Option(help="The corpus. A new curation file needs one.")] = None,
    types: TypesFile = DEFAULT_FILE,
    text_column: TextColumn = None,
    id_column: IdColumn = None,
    date_column: DateColumn = None,
    switch: Switch = False,
) -> None:
    """Add a types file's types and keywords to a curation file. Nothing is removed."""
    definitions = read_types(file)
    if corpus:
        bench, _ = open_on(types, Corpus(corpus, Columns(text_column, id_column, date_column)), switch)
    elif types.exists():
        bench = Workbench.open(types)
    else:
        raise QaeError(f"{types} is new, so it needs a corpus. Add --corpus CORPUS.")
    bench.import_types(definitions)
    say(f"{bench.last_action}. {types} holds {len(bench.state.types)} types.")


@app.command()
def export(
    types: TypesFile = DEFAULT_FILE,
    to: Annotated[
        Export, typer.Option(help="The types as TOML, or the judged sentences as annotated data.")
    ] = Export.TOML,
    out: Annotated[Path | None, typer.Option(help="Where to write. TOML goes to stdout without it.")] = None,
) -> None:
    """Write the types, or the judgements, for other tools."""
    from qae.curation.export import judged_as_sentences

    state = Workbench.open(types).state
    if to == Export.TOML and out is None:
        print(as_toml(state.definitions), end="")
        return
    if out is None:
        raise QaeError(f"--to {to} writes files. Say where with --out.")
    if to == Export.TOML:
        refuse_existing(out)
        with replacing(out) as fresh:
            fresh.write_text(as_toml(state.definitions), encoding="utf-8")
    else:
        write(judged_as_sentences(state), Format(to), out)
    note(f"Wrote {out}.")


@app.command("list")
def list_(types: TypesFile = DEFAULT_FILE, as_json: Json = False) -> None:
    """Show each type's keywords, roles and judgements."""
    rows: list[dict[str, Any]] = [
        asdict(t.definition)
        | {"accepted": (yes := sum(j.accepted for j in t.judgements)), "rejected": len(t.judgements) - yes}
        for t in Workbench.open(types).state.types
    ]
    if as_json:
        print_json(rows)
    else:
        cells = [
            [r["name"], ", ".join(r["keywords"]), ", ".join(r["roles"]), r["accepted"], r["rejected"]] for r in rows
        ]
        print_table(["type", "keywords", "roles", "accepted", "rejected"], cells, left=3)


@app.command()
def suggest(
    name: Annotated[str, typer.Argument(metavar="TYPE", help="The type's name.")],
    types: TypesFile = DEFAULT_FILE,
    limit: Annotated[int, typer.Option(min=1, help="How many to show.")] = 20,
    corpus: Annotated[Path | None, typer.Option(help="The corpus, if it has moved.")] = None,
    as_json: Json = False,
) -> None:
    """Suggest keywords for a type, from WordNet (W) and embeddings (E)."""
    from qae.curation.suggestions import Suggester

    bench = Workbench.open(types)
    curated, index = bench.state.named(name), indexed(bench.required_corpus(corpus))
    suggester = Suggester(Search(index.index), index.version)
    found = suggester.suggest(curated, limit)
    if suggester.warning:
        note(suggester.warning, "yellow")
    if as_json:
        print_json([asdict(suggestion) for suggestion in found])
    else:
        print_table(["keyword", "source", "sentences"], [[s.keyword, s.sources, s.count] for s in found], left=2)
