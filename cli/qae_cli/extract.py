"""qae extract"""

from pathlib import Path
from typing import Annotated

import typer

from qae.curation.workbench import DEFAULT_FILE, Workbench
from qae.extraction.dates import DateOrder
from qae.extraction.options import ExtractorOptions, Method
from qae.progress import silent
from qae.text.corpus import Corpus
from qae.text.tables import Columns
from qae_cli.options import CorpusPath, DateColumn, Device, IdColumn, Json, MaybeTypesFile, TextColumn
from qae_cli.terminal import note, print_json, print_table, reporting, say


def extract(
    corpus: CorpusPath,
    types: MaybeTypesFile = None,
    model: Annotated[Path | None, typer.Option(metavar="DIR", help="A trained model.")] = None,
    method: Annotated[
        Method | None,
        typer.Option(case_sensitive=False, show_default="the best that is up to date", help="How to find triggers."),
    ] = None,
    out: Annotated[Path, typer.Option(metavar="FILE", help="Its ending picks .jsonl, .csv or .db.")] = Path(
        "events.jsonl"
    ),
    only_type: Annotated[
        list[str] | None, typer.Option("--type", metavar="NAME", help="Only this type. It may be repeated.")
    ] = None,
    min_score: Annotated[
        float | None,
        typer.Option(
            min=0.01, max=1, help="Keep events that score this or more.", show_default="the model's threshold"
        ),
    ] = None,
    arguments: Annotated[bool, typer.Option(help="Find who, where and when.")] = True,
    new_only: Annotated[bool, typer.Option("--new-only", help="Add only new and edited documents to --out.")] = False,
    screen: Annotated[
        bool, typer.Option("--screen", help="Skip sentences with no likely word: faster, at a cost in recall.")
    ] = False,
    text_column: TextColumn = None,
    id_column: IdColumn = None,
    date_column: DateColumn = None,
    date_order: Annotated[
        DateOrder | None, typer.Option(case_sensitive=False, help="How to read dates such as 01/02/2024.")
    ] = None,
    device: Device = "auto",
    as_json: Json = False,
) -> None:
    """Extract events from a corpus. A run that was killed goes on where it stopped."""
    from qae.extraction.choosing import load_extractor
    from qae.extraction.output import check_output
    from qae.extraction.run import Job, extract_corpus
    from qae.processes import Processes

    source = Corpus(corpus, Columns(text_column, id_column, date_column))
    if types or (not model and DEFAULT_FILE.exists()):
        source = Workbench.open(types or DEFAULT_FILE).with_saved_columns(source)
    source.files(silent)
    check_output(out)
    options = ExtractorOptions(
        types=types,
        model=model,
        method=method,
        only_types=tuple(only_type or ()),
        min_score=min_score,
        arguments=arguments,
        screen=screen,
        device=device,
    )
    settings = repr((options.only_types, min_score, arguments, screen))
    processes = Processes.join(device)
    with reporting() as report:
        report = report if processes.is_main else silent
        extractor = load_extractor(options, report)
        job = Job(corpus=source, out=out, settings=settings, date_order=date_order, new_only=new_only)
        summary = extract_corpus(job, extractor, report, processes)
    if not processes.is_main:
        return
    for line in summary.notes:
        note(line, "yellow")
    events = summary.by_type.total()
    if as_json:
        print_json(
            {"out": str(out), "method": extractor.method, "model": extractor.name, "events": events, **vars(summary)}
        )
        return
    print_table(["type", "events"], summary.by_type.most_common())
    earlier = f" ({summary.skipped_documents:,} done earlier)" if new_only else ""
    say(
        f"Wrote {events:,} events from {summary.documents:,} documents{earlier} to {out}, "
        f"by the {extractor.method} method."
    )
