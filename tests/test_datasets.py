import json
import socketserver
import subprocess
import threading
from functools import partial
from pathlib import Path

import pytest

from conftest import GOLD, SHARED, needs_shared, read_lines, write_lines
from qae.datasets import downloading
from qae.datasets.reading import read_data, read_split

WORDS = ["Rebels", "blew", "up", "bridges", "and", "fled", "."]
TEXT = "Rebels blew up bridges and fled."
FIRST = ["Hello", "."]
EXPECTED = [("blew up", [("attacker", "Rebels")]), ("fled", [])]


def at(start, end, offset=0):
    return {"start": start + offset, "end": end + offset, "text": " ".join(WORDS[start:end])}


def oneie(offset=0):
    return {
        "entity_mentions": [{"id": "e", "entity_type": "PER", **at(0, 1, offset)}],
        "event_mentions": [
            {"event_type": "A", "trigger": at(1, 3, offset), "arguments": [{"entity_id": "e", "role": "Attacker"}]},
            {"event_type": "B", "trigger": at(5, 6, offset), "arguments": []},
        ],
    }


def characters(text, **more):
    return {"startOffset": TEXT.index(text), "endOffset": TEXT.index(text) + len(text), "text": text, **more}


def ace(folder):
    def seq(text):
        start = ("x &amp; y\n\n" + TEXT).index(text)
        return f'<charseq START="{start}" END="{start + len(text) - 1}">{text}</charseq>'

    (folder / "d.sgm").write_text(f"<DOC><H>x &amp; y</H>\n\n<TEXT>{TEXT}</TEXT></DOC>")
    (folder / "d.apf.xml").write_text(
        f"""<source_file><document>
        <entity TYPE="PER"><entity_mention ID="e"><head>{seq("Rebels")}</head></entity_mention></entity>
        <timex2><timex2_mention ID="t"><extent>{seq("bridges")}</extent></timex2_mention></timex2>
        <event TYPE="Conflict" SUBTYPE="Attack"><event_mention><anchor>{seq("blew up")}</anchor>
        <event_mention_argument REFID="e" ROLE="Attacker"/></event_mention></event>
        <event TYPE="Movement" SUBTYPE="Transport"><event_mention><anchor>{seq("fled")}</anchor>
        <event_mention_argument REFID="t" ROLE="Time-Within"/></event_mention></event></document></source_file>"""
    )


def ere(folder):
    source = f"<post>{TEXT}</post>"

    def place(text):
        return f'offset="{source.index(text)}" length="{len(text)}"'

    (folder / "d.xml").write_text(source)
    (folder / "d.rich_ere.xml").write_text(
        f"""<deft_ere doc_id="d"><entity type="PER"><entity_mention id="e" {place("Rebels")}>
        <mention_text>Rebels</mention_text></entity_mention></entity>
        <event_mention type="conflict" subtype="attack"><trigger {place("blew up")}>blew up</trigger>
        <em_arg entity_mention_id="e" role="attacker"/></event_mention>
        <event_mention type="movement" subtype="transportperson"><trigger {place("fled")}>fled</trigger>
        </event_mention></deft_ere>"""
    )


def brat(folder):
    (folder / "d.txt").write_bytes(f"Hi\r\n\r\n{TEXT}".encode())
    (folder / "d.ann").write_text(
        "T1\tA 13 17;18 20\tblew up\nT2\tPER 6 12\tRebels\nT3\tB 33 37\tfled\nE1\tA:T1 Attacker:T2\nE2\tB:T3\n"
    )


RECORDS = {
    "oneie": {"sent_id": "s", "tokens": WORDS, **oneie()},
    "wikievents": {"doc_id": "d", "tokens": FIRST + WORDS, "sentences": [[FIRST, ""], [WORDS, ""]], **oneie(2)},
    "jmee": {
        "words": WORDS,
        "golden-event-mentions": [
            {"event_type": "A", "trigger": at(1, 3), "arguments": [{"role": "Attacker", **at(0, 1)}]},
            {"event_type": "B", "trigger": at(5, 6), "arguments": []},
        ],
    },
    "dygie": {
        "doc_key": "d",
        "sentences": [FIRST, WORDS],
        "events": [[], [[[3, 4, "A"], [2, 2, "Attacker"]], [[7, "B"]]]],
    },
    "phee": {"id": "d_1", "sentence": WORDS, "event": [[[1, 2, "A"], [0, 0, "Attacker"]], [[5, 5, "B"]]]},
    "rams": {
        "sentences": [FIRST, WORDS],
        "evt_triggers": [[3, 4, [["A", 1]]], [7, 7, [["B", 1]]]],
        "gold_evt_links": [[[3, 4], [2, 2], "evt090arg01attacker"]],
    },
    "casie": {
        "content": TEXT,
        "cyberevent": {
            "hopper": [
                {
                    "events": [
                        {
                            "subtype": "A",
                            "nugget": characters("blew up"),
                            "argument": [characters("Rebels", role={"type": "Attacker"})],
                        }
                    ]
                },
                {"events": [{"subtype": "B", "nugget": characters("fled")}]},
            ]
        },
    },
}


def summary(sentences):
    return [
        (s.text(e.trigger), [(a.role.lower(), s.text(a.span)) for a in e.arguments])
        for s in sentences
        for e in s.events
    ]


@pytest.mark.parametrize("name", RECORDS)
def test_json_formats_are_recognised_by_content(name):
    dataset = read_data(write_lines("data.json", [RECORDS[name]]))
    assert (summary(dataset.sentences), dataset.repaired, dataset.dropped) == (EXPECTED, 0, 0)


@pytest.mark.parametrize("write", [ere, brat])
def test_standoff_formats(write, tmp_path):
    write(tmp_path)
    dataset = read_data(tmp_path)
    assert (summary(dataset.sentences), dataset.repaired, dataset.dropped) == (EXPECTED, 0, 0)


def test_maven_has_triggers_and_its_test_file_is_refused(qae):
    mention = {"sent_id": 1, "offset": [1, 3], "trigger_word": "blew up"}
    content = {"id": "d", "content": [{"tokens": FIRST}, {"tokens": WORDS}]}
    labelled = write_lines("a.jsonl", [content | {"events": [{"type": "A", "mention": [mention]}]}])
    assert summary(read_data(labelled).sentences) == [("blew up", [])]
    qae("data", "stats", write_lines("b.jsonl", [content | {"candidates": []}]), fails="has no labels")


def test_ace_with_the_papers_protocol_and_split_lists(qae):
    Path("lists").mkdir()
    Path("ace/timex2norm").mkdir(parents=True)
    ace(Path("ace/timex2norm"))
    for split in ("train", "dev", "test"):
        for ending in (".sgm", ".apf.xml"):
            Path(f"ace/timex2norm/{split}1{ending}").write_text(Path(f"ace/timex2norm/d{ending}").read_text())
        Path(f"lists/{split}.doc.txt").write_text(f"nw/timex2norm/{split}1\n")
    assert summary(read_data(Path("ace")).sentences)[1] == ("fled", [("time-within", "bridges")])
    qae("data", "split", "ace", "--lists", "lists", "--paper-protocol", "--out", "split")
    test = read_split(Path("split"), "test").sentences
    assert (summary(test), {sentence.doc_id for sentence in test}) == (EXPECTED, {"test1"})


def test_a_shifted_span_is_repaired_and_a_lost_one_counts_against_recall(qae):
    record = json.loads(json.dumps(RECORDS["oneie"]))
    record["event_mentions"][0]["trigger"] |= {"start": 2, "end": 4}
    record["event_mentions"][0]["arguments"].append({"entity_id": "gone", "role": "Target"})
    counts = qae("data", "stats", write_lines("gold.json", [record]), "--json").json
    assert (counts["repaired_spans"], counts["dropped_spans"]) == (1, 1)
    scores = qae("score", "gold.json", write_lines("found.json", [RECORDS["oneie"]]), "--json").json["metrics"]
    assert (scores["TC"]["f1"], scores["AC"]["precision"], scores["AC"]["recall"]) == (100, 100, 50)


@pytest.mark.parametrize(("to", "out"), [("textee", "out.json"), ("brat", "out")])
def test_conversion_keeps_every_event(qae, to, out):
    qae("data", "convert", GOLD, "--to", to, "--out", out)
    assert summary(read_data(Path(out)).sentences) == summary(read_data(GOLD).sentences)
    qae("data", "convert", GOLD, "--to", to, "--out", out, fails="exists")


def test_splits_share_no_document(qae):
    qae("data", "split", GOLD, "--out", "split")
    documents = [{row["doc_id"] for row in read_lines(path)} for path in Path("split").iterdir()]
    assert sum(map(len, documents)) == len(set().union(*documents)) == 36


@needs_shared
@pytest.mark.parametrize(
    ("name", "events"),
    [
        ("m2e2", [748, 183, 174]),
        ("m2e2-articles", [832, 136, 329]),
        ("casie", [5984, 1227, 1268]),
        ("phee", [3003, 1011, 1005]),
        ("geneva", [4057, 1466, 1921]),
        ("wikievents", [345]),
        ("rams", [924]),
    ],
)
def test_counts_equal_the_published_ones(qae, name, events):
    assert [
        split["events"] for split in qae("data", "stats", SHARED / name, "--json").json["splits"].values()
    ] == events


@pytest.fixture
def git_host(tmp_path):
    """A git server on loopback with one repository, and that repository's two commits."""
    repository = tmp_path / "host/maker/set"
    repository.mkdir(parents=True)
    git = partial(subprocess.check_output, cwd=repository, text=True)
    git(["git", "init", "--quiet"])
    git(["git", "config", "uploadpack.allowAnySHA1InWant", "true"])
    commits = []
    for content in ("pinned", "changed"):
        (repository / "file").write_text(content)
        git(["git", "add", "."])
        git(["git", "-c", "user.name=x", "-c", "user.email=x@example.org", "commit", "--quiet", "-m", content])
        commits.append(git(["git", "rev-parse", "HEAD"]).strip())

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            daemon = ["git", "daemon", "--inetd", "--export-all", f"--base-path={tmp_path / 'host'}"]
            subprocess.run(daemon, stdin=self.request, stdout=self.request, check=False)

    with socketserver.TCPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"git://127.0.0.1:{server.server_address[1]}", commits[0]
        server.shutdown()


def test_get_takes_the_pinned_commit_or_nothing(qae, git_host, monkeypatch):
    url, pinned = git_host
    for name, commit in (("good", pinned), ("bad", "1" * 40)):
        source = downloading.Source("terms", (downloading.Part("maker/set", commit, {"file": "copy"}),))
        monkeypatch.setitem(downloading.SOURCES, name, source)
    qae("data", "get", "good", "--mirror", url)
    qae("data", "get", "bad", "--mirror", url, fails="Cannot get commit")
    assert Path("data/good/copy").read_text() == "pinned"
    assert [path.name for path in Path("data").iterdir()] == ["good"]
