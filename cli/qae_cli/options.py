"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

CorpusPath = Annotated[Path, typer.Argument(metavar="CORPUS", help="A file or folder of documents.")]
DataPath = Annotated[Path, typer.Argument(metavar="DATA", help="An annotated file, or a folder of them.")]
TypesFile = Annotated[Path, typer.Option("--types", metavar="DB", help="The curation file.")]
MaybeTypesFile = Annotated[
    Path | None, typer.Option("--types", metavar="DB", help="The curation file.", show_default="my_types.db")
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Seed = Annotated[int, typer.Option(min=0, max=2**31, help="Fixes every random choice.")]
Device = Annotated[str, typer.Option(help="auto, cpu, cuda, cuda:N or mps.")]
Errors = Annotated[int, typer.Option(min=0, metavar="N", help="List N errors in context.")]
TextColumn = Annotated[str | None, typer.Option(metavar="NAME", help="The column that holds the text.")]
IdColumn = Annotated[str | None, typer.Option(metavar="NAME", help="The column that holds the document's id.")]
DateColumn = Annotated[str | None, typer.Option(metavar="NAME", help="The column that holds the document's date.")]
