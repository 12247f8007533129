import csv
import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from datetime import date
from functools import partial
from pathlib import Path

import pytest

import qae as api
from conftest import ARTICLES, read_lines, write_lines
from qae.curation.state import Snippet
from qae.extraction import run
from qae.extraction.dates import DateOrder, document_date, resolve
from qae.extraction.output import read_rows
from qae.extraction.realis import realis
from qae.extraction.screen import FLOOR, screened
from qae.records import EventType, Span
from qae.text.corpus import Corpus

KEYWORDS = "--method", "keywords", "--no-arguments"
STORY = "Police arrested two men in Lyon on Tuesday. The pair had been sought since a robbery at a bank last year."


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Police made two *arrests", "asserted"),
        ("Police made no *arrests", "negated"),
        ("He was not *arrested", "negated"),
        ("Unions threatened to *strike", "hypothetical"),
        ("They may *attack", "hypothetical"),
        ("He did not run , but was *arrested", "asserted"),
        ("Two managed to *escape", "asserted"),
        ("He refused bail and was *arrested", "asserted"),
        ("A failed coup *killed ten", "asserted"),
        ("The *protests were cancelled", "negated"),
        ("The *strike is planned for Monday", "hypothetical"),
    ],
)
def test_realis(text, expected):
    words = tuple(text.replace("*", "").split())
    at = text[: text.index("*")].count(" ")
    assert realis(words, Span(at, at + 1)) == expected


@pytest.mark.parametrize(
    ("phrase", "expected"),
    [
        ("Tuesday", "2016-03-01"),
        ("early on Friday", "2016-03-04"),
        ("yesterday", "2016-03-03"),
        ("December 30", "2015-12-30"),
        ("last year", "2015"),
        ("June 2009", "2009-06"),
        ("recently", ""),
        ("two hours", ""),
    ],
)
def test_times_resolve_against_the_documents_date(phrase, expected):
    assert resolve(phrase, date(2016, 3, 4)) == expected


def test_dates_are_read_in_any_spelling_but_never_guessed():
    spellings = [
        "2016-03-24",
        "24-MAR-2016 15:01:01.79",
        "March 24, 2016",
        "24/03/2016",
        "03/24/2016",
        "2016-03-24T23:30:00-05:00",
    ]
    assert {document_date(written) for written in spellings} == {date(2016, 3, 24)}
    assert (document_date("01/02/2016"), document_date("01/02/2016", DateOrder.DMY)) == (None, date(2016, 2, 1))
    assert resolve("Tuesday", None) == ""


def test_the_api_finds_who_where_and_when_from_a_name():
    (row,) = api.load(["Arrest"]).extract(STORY.partition(" The")[0], written_on=date(2016, 3, 4))
    assert (row["trigger"]["text"], row["event_date"], row["method"]) == ("arrested", "2016-03-01", "base")
    found = {(argument["role"], argument["text"]) for argument in row["arguments"]}
    assert {("Actor", "Police"), ("Actor", "two men"), ("Place", "Lyon"), ("Time", "Tuesday")} <= found
    with pytest.raises(api.QaeError):
        api.load("missing.db")


def test_two_events_of_one_type_get_their_own_arguments():
    extractor = api.load([api.EventType("Arrest", keywords=("arrest",), roles=("Patient",))], method="keywords")
    rows = extractor.extract("Police arrested a student in Lyon, and soldiers arrested a farmer in Nice.")
    assert [[a["text"] for a in row["arguments"]] for row in rows] == [["a student"], ["a farmer"]]


def test_the_three_outputs_hold_the_same_rows(qae, bench):
    for name in ("e.jsonl", "e.csv", "e.db"):
        qae("extract", ARTICLES, "--method", "keywords", "--out", name)
    rows = read_lines("e.jsonl")
    assert rows and list(read_rows(Path("e.csv"))) == list(read_rows(Path("e.db"))) == rows
    with closing(sqlite3.connect("e.db")) as connection:
        assert connection.execute("SELECT count(*) FROM arguments").fetchone()[0] == sum(
            len(r["arguments"]) for r in rows
        )


def test_no_cell_is_a_formula(qae, bench):
    write_lines("c.jsonl", [{"id": "=1+1", "@x": "-2+3", "text": "+cmd|' /C calc'!A0 was arrested."}])
    qae("extract", "c.jsonl", *KEYWORDS, "--out", "e.csv")
    cells = [cell for row in csv.reader(Path("e.csv").read_text("utf-8-sig").splitlines()) for cell in row]
    assert "'=1+1" in cells and not [cell for cell in cells if cell.startswith(("=", "+", "-", "@"))]


def test_wire_copies_share_a_group(qae, bench):
    texts = [STORY, STORY + " Reuter", "A mayor was arrested in Oslo after a long inquiry into the harbour's accounts."]
    qae("extract", write_lines("c.jsonl", [{"text": text} for text in texts]), *KEYWORDS)
    first, copy, other = (row["group_id"] for row in read_lines("events.jsonl"))
    assert first == copy != other


def test_score_and_type_filters(qae, bench):
    counts = []
    for least in (0.05, 0.8):
        qae("extract", ARTICLES, "--no-arguments", "--type", "arrest", "--min-score", least)
        rows = read_lines("events.jsonl")
        assert {row["type"] for row in rows} == {"Arrest"} and min(row["score"] for row in rows) >= least
        counts.append(len(rows))
    assert counts[0] > counts[1]
    qae("extract", ARTICLES, "--type", "Nothing", fails="no type called")


def test_judgements_overrule_the_model_and_choose_the_live_method(qae, bench):
    text = STORY.partition(" The")[0]
    bench.judge(bench.state.named("Arrest").id, Snippet(text, 7, 15), False)
    Path("a.txt").write_text(text)
    summary = qae("extract", "a.txt", "--json").json
    assert (summary["method"], summary["by_type"]["Arrest"]) == ("live", 0)


def test_a_file_that_is_not_events_is_never_replaced(qae, bench, corpus):
    for out in (corpus / "summer.csv", "my_types.db"):
        qae("extract", corpus, "--out", out, fails="will not be replaced")


def test_a_killed_run_resumes_to_the_same_rows(bench, monkeypatch):
    monkeypatch.setattr(run, "CHUNK_CHARACTERS", 1500)
    extractor, calls = api.load("my_types.db", method="keywords", arguments=False), []
    run.extract_corpus(run.Job(corpus=Corpus(ARTICLES), out=Path("whole.jsonl")), extractor)

    def dying(sentences):
        calls.append(sentences)
        if len(calls) == 3:
            raise KeyboardInterrupt
        return extractor.detect(sentences)

    job = run.Job(corpus=Corpus(ARTICLES), out=Path("broken.jsonl"))
    with pytest.raises(KeyboardInterrupt):
        run.extract_corpus(job, replace(extractor, detect=dying))
    assert not job.out.exists()
    run.extract_corpus(job, replace(extractor, detect=dying))
    assert calls[3] == calls[2] and read_lines(job.out) == read_lines("whole.jsonl")


@pytest.mark.parametrize("out", ["e.jsonl", "e.csv", "e.db"])
def test_a_later_run_takes_only_new_documents(qae, bench, corpus, out):
    qae("extract", corpus, *KEYWORDS, "--out", out)
    (corpus / "z.txt").write_text(STORY)
    assert qae("extract", corpus, *KEYWORDS, "--out", out, "--new-only", "--json").json["skipped_documents"] == 36
    qae("extract", corpus, *KEYWORDS, "--out", "whole.jsonl")
    assert list(read_rows(Path(out))) == read_lines("whole.jsonl")


def test_two_processes_give_the_rows_of_one(qae, bench):
    articles = read_lines(ARTICLES / "spring.jsonl")
    copies = 2 + run.CHUNK_CHARACTERS // sum(len(article["text"]) for article in articles)
    write_lines("c.jsonl", [article | {"id": f"{n}{article['id']}"} for n in range(copies) for article in articles])
    qae("extract", "c.jsonl", "--out", "one.jsonl", "--device", "cpu")
    launch = [shutil.which("accelerate", path=Path(sys.executable).parent), "launch", "--cpu", "--num_processes=1"]
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1"]
    for launcher in (torchrun, launch):
        command = [*launcher, "-m", "qae_cli", "extract", "c.jsonl", "--out=two.jsonl", "--device=cpu", "--json"]
        done = subprocess.run(command, check=True, timeout=300, stdout=subprocess.PIPE)
        assert json.loads(done.stdout)["documents"] == copies * len(articles)
        assert read_lines("two.jsonl") == read_lines("one.jsonl")


def test_new_only_never_takes_another_document_for_an_edit(qae, bench):
    qae("extract", write_lines("monday/news.jsonl", [{"text": STORY}]).parent, *KEYWORDS)
    other = write_lines("tuesday/news.jsonl", [{"text": "A blast wrecked a bridge in the north."}]).parent
    qae("extract", other, *KEYWORDS, "--new-only", fails="different document with the id news.jsonl:1")
    assert [row["type"] for row in read_lines("events.jsonl")] == ["Arrest"]


def test_earlier_outputs_in_the_corpus_folder_are_not_read(qae, bench):
    write_lines("news/a.jsonl", [{"text": STORY}])
    qae("extract", "news", *KEYWORDS, "--out", "news/first.csv")
    qae("report", "news/first.csv", "--out", "news/report.html")
    assert qae("extract", "news", *KEYWORDS, "--json").json["documents"] == 1


def test_a_time_of_day_is_not_a_year():
    assert [resolve(time, date(2024, 3, 7)) for time in ("1800 GMT", "2000 local time", "1530 GMT on Tuesday")] == [
        "",
        "",
        "2024-03-05",
    ]


def test_the_screen_spares_the_detector_sentences_with_no_likely_word(base):
    types, seen = [EventType("Arrest")], []

    def detect(sentences):
        seen.extend(sentences)
        return base.detect(sentences, types)

    sentences = [("Wheat", "prices", "were", "steady"), ("Police", "arrested", "him")]
    found = screened(detect, partial(base.detect, types=types, threshold=FLOOR), types)(sentences)
    assert seen == sentences[1:] and [len(events) for events in found] == [0, 1]
