import sqlite3
import subprocess
import sys
import tomllib
from contextlib import closing
from pathlib import Path

import pytest

from conftest import ARTICLES, TYPES
from qae.curation.state import ArgumentLabel, Snippet
from qae.curation.workbench import Workbench
from qae.datasets.reading import read_data
from qae.errors import QaeError

BLAST = Snippet("A blast hit the market.", 2, 7, "doc")
ATTACK, INJURY = 1, 2


def test_every_action_is_undone_and_redone_across_restarts(bench):
    actions = [
        lambda b: b.add_type("Strike", ["walkout"]),
        lambda b: b.judge(ATTACK, BLAST, True, [ArgumentLabel("Place", 12, 22)]),
        lambda b: b.rename_type(ATTACK, "Violence"),
        lambda b: b.describe_type(ATTACK, "Force.", ["Attacker"]),
        lambda b: b.move_keyword(ATTACK, "blast", INJURY),
        lambda b: b.move_snippet(INJURY, BLAST, ATTACK),
        lambda b: b.reject_keyword(ATTACK, "ambush"),
        lambda b: b.audit_sentence(Snippet("Nothing happened."), []),
        lambda b: b.merge_types(ATTACK, INJURY),
        lambda b: b.delete_type(INJURY),
    ]
    states = [bench.state]
    for action in actions:
        action(bench)
        assert bench.state != states[-1]
        states.append(bench.state)
    for travel, expected in (("undo", states[-2::-1]), ("redo", states[1:])):
        for state in expected:
            getattr(Workbench.open(bench.path), travel)()
            assert Workbench.open(bench.path).state == state


def test_a_keywords_judgements_move_with_it(bench):
    bench.judge(ATTACK, BLAST, True)
    bench.move_keyword(ATTACK, "blast", INJURY)
    assert [len(bench.state.type(key).judgements) for key in (ATTACK, INJURY)] == [0, 1]


def test_a_refused_action_changes_nothing(bench):
    before = bench.state
    with pytest.raises(QaeError, match="already a type"):
        bench.add_type("ATTACK")
    with pytest.raises(QaeError, match="A keyword has"):
        bench.add_keywords(ATTACK, ["fine", "!!!"])
    assert Workbench.open(bench.path).state == before


@pytest.mark.parametrize("kind", ["text", "database"])
def test_another_file_is_refused_and_left_untouched(qae, kind):
    path = Path("other.db")
    if kind == "text":
        path.write_text("notes")
    else:
        with closing(sqlite3.connect(path)) as connection:
            connection.execute("CREATE TABLE types (x)")
    before = path.read_bytes()
    for command in (["types", "import", TYPES, "--corpus", ARTICLES], ["train"], ["curate", ARTICLES]):
        qae(*command, "--types", path, fails="is not a qae curation file")
    assert path.read_bytes() == before


def test_a_missing_file_is_not_created_and_a_newer_one_is_refused(qae, bench):
    qae("types", "list", "--types", "typo.db", fails="does not exist")
    assert not Path("typo.db").exists()
    with closing(sqlite3.connect(bench.path)) as connection, connection:
        connection.execute("INSERT INTO _sqlite_migrations (migration_set, name) VALUES ('qae', 'later')")
    qae("types", "list", fails="newer qae")


def test_writers_and_readers_never_lock_each_other_out(bench):
    script = (
        "import sys, pathlib; from qae.curation.workbench import Workbench\n"
        "for n in range(40): Workbench.open(pathlib.Path('my_types.db')).add_keywords(1, [f'{sys.argv[1]}{n}'])"
    )
    before = len(bench.state.type(ATTACK).keywords)
    others = [subprocess.Popen([sys.executable, "-c", script, name]) for name in "abc"]
    assert [other.wait() for other in others] == [0, 0, 0]
    assert len(Workbench.open(bench.path).state.type(ATTACK).keywords) == before + 120


def test_types_go_out_and_come_back(qae, bench):
    Path("out.toml").write_text(qae("types", "export").out)
    qae("types", "import", "out.toml", "--corpus", ARTICLES, "--types", "copy.db")
    assert qae("types", "list", "--types", "copy.db", "--json").json == qae("types", "list", "--json").json
    assert tomllib.loads(Path("out.toml").read_text())["types"]["Injury"]["keywords"] == ["wound", "injure", "hurt"]


@pytest.mark.parametrize(("to", "out"), [("textee", "out.json"), ("brat", "out")])
def test_judgements_export_as_annotated_data(qae, bench, to, out):
    bench.judge(ATTACK, BLAST, True, [ArgumentLabel("Place", 12, 22)])
    qae("types", "export", "--to", to, "--out", out)
    (sentence,) = read_data(Path(out)).sentences
    (event,) = sentence.events
    assert (sentence.text(event.trigger), sentence.text(event.arguments[0].span)) == ("blast", "the market")


def test_another_corpus_needs_consent_and_keeps_the_judgements(qae, bench, corpus):
    bench.judge(ATTACK, BLAST, True)
    qae("types", "import", TYPES, "--corpus", corpus, fails=str(ARTICLES))
    qae("types", "import", TYPES, "--corpus", corpus, "--switch")
    assert Workbench.open(bench.path).state == bench.state


def test_suggestions_are_new_occur_in_the_corpus_and_drop_what_was_rejected(qae, bench):
    found = qae("types", "suggest", "attack", "--json").json
    words = [suggestion["keyword"] for suggestion in found]
    assert "assault" in words and not {"attack", "attacks", "bombings"} & set(words)
    assert all(s["count"] for s in found) and any(s["wordnet"] for s in found) and any(s["embedding"] for s in found)
    bench.reject_keyword(ATTACK, "assault")
    assert "assault" not in qae("types", "suggest", "Attack").out
