"""qae index"""

from qae.curation.workbench import DEFAULT_FILE, Workbench
from qae.text.corpus import Corpus
from qae.text.indexing import Indexed, update_index
from qae.text.tables import Columns
from qae_cli.options import CorpusPath, DateColumn, IdColumn, Json, TextColumn
from qae_cli.terminal import note, print_json, reporting, say


def index(
    corpus: CorpusPath,
    text_column: TextColumn = None,
    id_column: IdColumn = None,
    date_column: DateColumn = None,
    as_json: Json = False,
) -> None:
    """Index a corpus, or bring its index up to date. `curate` does this itself."""
    source = Corpus(corpus, Columns(text_column, id_column, date_column))
    done = indexed(Workbench.open(DEFAULT_FILE).with_saved_columns(source) if DEFAULT_FILE.exists() else source)
    if as_json:
        counts = {name: getattr(done, name) for name in ("files", "documents", "sentences", "changed_files", "notes")}
        print_json(counts | {"index": str(done.index.path)})
    else:
        say(
            f"{done.documents:,} documents and {done.sentences:,} sentences in {done.files:,} files "
            f"({done.changed_files:,} read now)."
        )


def indexed(corpus: Corpus) -> Indexed:
    with reporting() as report:
        done = update_index(corpus, report)
    for line in done.notes:
        note(line, "yellow")
    return done
