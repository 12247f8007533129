"""qae curate"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from qae.curation.workbench import DEFAULT_FILE, Workbench
from qae.errors import QaeError
from qae.text.corpus import Corpus
from qae.text.indexing import Indexed
from qae.text.tables import Columns
from qae_cli.index import indexed
from qae_cli.options import CorpusPath, DateColumn, IdColumn, TextColumn, TypesFile
from qae_cli.terminal import note, say

Switch = Annotated[bool, typer.Option("--switch", help="Tie the curation file to this corpus without asking.")]


def curate(
    corpus: CorpusPath,
    types: TypesFile = DEFAULT_FILE,
    text_column: TextColumn = None,
    id_column: IdColumn = None,
    date_column: DateColumn = None,
    switch: Switch = False,
) -> None:
    """Define event types on a corpus, in a full-screen workbench."""
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        if types.exists():
            Workbench.open(types, create=True)
        raise QaeError("`qae curate` needs a terminal (over ssh, add -t). Without one, use `qae types import`.")
    bench, index = open_on(types, Corpus(corpus, Columns(text_column, id_column, date_column)), switch)

    from qae_tui.app import run

    run(bench, index)
    state = bench.state
    say(f"{types} holds {len(state.types)} types and {len(state.judgements)} judgements.")
    for line in index.notes[:5]:
        note(line, "yellow")
    if state.types:
        say(f"Next: qae train --types {types}, or at once: qae extract {corpus} --types {types} --out events.csv")


def open_on(types: Path, corpus: Corpus, switch: bool) -> tuple[Workbench, Indexed]:
    """The curation file, tied to the corpus. It is created only once the corpus has proved readable."""
    bench = Workbench.open(types, create=True) if types.exists() else None
    if bench and (old := bench.corpus) and old.path != corpus.path.resolve() and corpus.path.exists() and not switch:
        question = f"{types} was made on {old.path}, not {corpus.path.resolve()}. Switching keeps every judgement."
        if not sys.stdin.isatty():
            raise QaeError(f"{question} Add --switch to do so.")
        note(question)
        typer.confirm("Switch?", abort=True, err=True)
    corpus = bench.with_saved_columns(corpus) if bench else corpus
    index = indexed(corpus)
    bench = bench or Workbench.open(types, create=True)
    bench.use_corpus(corpus)
    return bench, index
