import os
import shutil
import subprocess
from pathlib import Path

import pytest
from bs4 import BeautifulSoup

from conftest import ARTICLES, read_lines, write_lines
from qae.curation.state import Snippet

HOSTILE = (
    "Police arrested <script>document.title='ran'</script><img src=x onerror=\"document.title='ran'\"> \x1b[31m him."
)
KEYWORDS = "--method", "keywords", "--no-arguments"


def page():
    return BeautifulSoup(Path("report.html").read_text(), "html.parser")


def test_the_page_has_charts_rows_and_the_audits_accuracy(qae, bench):
    qae("extract", ARTICLES, *KEYWORDS)
    qae("report", "events.jsonl")
    rows = read_lines("events.jsonl")
    assert [mark.text for mark in page()("mark")] == [row["trigger"]["text"] for row in rows]
    assert page().select("svg rect") and "Not measured" in page().text
    start = rows[0]["trigger"]["start"] - rows[0]["sentence_start"]
    snippet = Snippet(rows[0]["sentence"], start, start + len(rows[0]["trigger"]["text"]), rows[0]["doc_id"])
    bench.audit_prediction([], bench.state.named(rows[0]["type"]).id, snippet, True)
    bench.audit_sentence(snippet, [(bench.state.named(rows[0]["type"]).id, snippet)])
    qae("report", "events.jsonl")
    assert "Trigger recall: 100%" in page().text


def test_other_files_are_neither_read_nor_replaced(qae, bench):
    qae("report", ARTICLES / "summer.csv", fails="not a file of events")
    Path("report.html").write_text("<p>Mine")
    qae("extract", ARTICLES, *KEYWORDS)
    qae("report", "events.jsonl", fails="will not be replaced")


@pytest.mark.skipif(not shutil.which("chromium"), reason="there is no browser")
def test_in_a_browser_the_pages_script_runs_and_the_corpuss_does_not(qae, bench, tmp_path):
    qae("extract", write_lines("c.jsonl", [{"id": HOSTILE, "text": HOSTILE}]), *KEYWORDS)
    qae("report", "events.jsonl")
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
    flags += " --disable-component-update --disable-sync" + " --no-sandbox" * (os.geteuid() == 0)
    command = [
        "chromium",
        *flags.split(),
        f"--user-data-dir={tmp_path}/p",
        "--dump-dom",
        (tmp_path / "report.html").as_uri(),
    ]
    shown = BeautifulSoup(subprocess.run(command, capture_output=True, check=True, timeout=120).stdout, "html.parser")
    assert (shown.title.text, shown.select_one("#count").text) == ("Events", "1 of 1 shown")
    assert "<script>document" in shown.select("tbody")[-1].text and "\x1b" not in shown.text and not shown("img")


def test_dates_that_a_spreadsheet_respelled_are_never_guessed(qae, bench):
    corpus = write_lines("c.jsonl", [{"text": "Police arrested him.", "date": "2024-03-05"}])
    qae("extract", corpus, *KEYWORDS, "--out", "events.csv")
    events = Path("events.csv")
    events.write_bytes(events.read_bytes().replace(b"2024-03-05", b"05/03/2024"))
    qae("report", events, fails="day or month first")
