import asyncio
import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import asynccontextmanager
from pathlib import Path

import pytest

from conftest import ARTICLES, read_lines, write_lines
from qae.curation.workbench import Workbench
from qae.text.corpus import Corpus
from qae.text.indexing import update_index
from qae_tui.app import CurateApp


class Driver:
    def __init__(self, app, pilot):
        self.app, self.pilot = app, pilot

    @property
    def state(self):
        """As it is on disk."""
        return Workbench.open(Path("my_types.db")).state

    @property
    def text(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    async def press(self, *keys):
        await self.pilot.press(*keys)
        await self.pilot.pause()

    async def answer(self, key, text):
        await self.press(key, *text, "enter")

    async def settle(self):
        """Until the assistant has answered everything, and what its answers asked for."""
        for _ in range(2):
            await self.pilot.pause()
            await asyncio.wait_for(self.app.session.background.idle.wait(), 240)
        await self.pilot.pause()
        assert self.app.session.model_status != "unavailable", self.app.session.status


@asynccontextmanager
async def curating(size=(80, 24), corpus=ARTICLES):
    bench = Workbench.open(Path("my_types.db"), create=True)
    bench.use_corpus(Corpus(corpus))
    app = CurateApp(bench, update_index(Corpus(corpus)))
    async with app.run_test(size=size) as pilot:
        await pilot.pause()
        yield Driver(app, pilot)


async def test_the_main_job_from_an_empty_file(qae):
    async with curating() as tui:
        await tui.settle()
        assert tui.app.screen.working.clusters
        await tui.answer("n", "Attack")
        await tui.press(*"blast", "enter")
        await tui.press("s")
        await tui.settle()
        suggested = tui.app.screen.row.keyword
        await tui.press("enter")
        assert tui.state.types[0].keywords == ("attack", "blast", suggested)
        await tui.press("v")
        await tui.settle()
        assert "Is this Attack?" in tui.text
        await tui.press("y", "y", "n", "s", "escape")
        assert [j.accepted for j in tui.state.judgements] == [True, True, False]
    qae("train", "--types", "my_types.db")
    assert qae("extract", ARTICLES, "--out", "events.jsonl", "--json").json["method"] == "trained"
    assert "blast" in {row["trigger"]["text"] for row in read_lines("events.jsonl")}
    assert "DEMO" in qae("eval", "--setting", "zero-shot").out


async def test_editing_types_by_key_never_waits_for_the_model(bench):
    async with curating() as tui:
        tui.app.session.background.close()
        await tui.press("j", "space", "x")
        assert [j.accepted for j in tui.state.types[0].judgements] == [True, False]
        await tui.press("pageup", "pageup", "m", "2")
        assert "attack" in tui.state.named("Injury").keywords
        await tui.answer("r", "Force")
        await tui.answer("d", "Harm.")
        await tui.answer("o", "Victim, time")
        definition = tui.state.types[0].definition
        assert (definition.name, definition.description, definition.roles) == ("Force", "Harm.", ("Victim", "Time"))
        await tui.press("M", "3")
        assert "blast" in tui.state.named("Arrest").keywords
        await tui.press("X")
        assert len(tui.state.types) == 5
        await tui.press("u", "u")
        assert len(tui.state.types) == 7
        await tui.answer("slash", "harbour")
        assert "harbour ·" in tui.text
        await tui.press("enter", "h", "space", "escape", "question_mark")
        assert len(tui.state.judgements) == 3 and "Find similar keywords" in tui.text


async def test_dragging_moves_a_keyword_and_a_snippet(bench):
    async with curating((200, 50)) as tui:
        first, second = tui.app.screen.lists[:2]

        async def drag(row):
            await tui.pilot.mouse_down(first, offset=(6, 1 + row))
            await tui.pilot.hover(second, offset=(6, 3))
            await tui.pilot.mouse_up(second, offset=(6, 3))
            await tui.pilot.pause()

        tui.app.session.background.close()
        await drag(next(n for n, row in enumerate(first.rows) if row.snippet))
        assert [[j.accepted for j in t.judgements] for t in tui.state.types[:2]] == [[False], [True]]
        await drag(next(n for n, row in enumerate(first.rows) if row.keyword == "blast"))
        assert "blast" in tui.state.types[1].keywords


async def test_arguments_audit_and_training_from_the_screen(qae, bench):
    async with curating((120, 40)) as tui:
        await tui.press("j", "e")
        await tui.settle()
        await tui.press("j", "j", "h", "space", "enter")
        (judgement,) = tui.state.judgements
        assert "Time" in {label.role for label in judgement.arguments}
        await tui.press("A")
        await tui.settle()
        await tui.press("n", "y", "tab", "enter")
        await tui.settle()
        assert "trigger precision" in tui.text and any(item.read_for for item in tui.state.audit)
        assert len(tui.state.judgements) == 1
        await tui.press("escape", "T", "T")
        training = tui.app.session.training
    assert training.running
    wait_for(lambda: not training.running)
    assert "Saved" in training.lines()[-1]
    result = qae("eval", "--types", "my_types.db", "--json").json
    assert (result["protocol"]["truth"], result["protocol"]["system"]) == ("the audit", "trained")


async def test_corpus_text_stays_text(bench):
    corpus = write_lines("c.jsonl", [{"id": "[/b]", "text": "[sic] An [/b] attack \x1b[2J [red]came."}])
    async with curating((120, 30), corpus) as tui:
        await tui.press("j")
        assert "[sic] An [/b] attack [2J [red]came." in tui.text and "\x1b" not in tui.text


def test_the_screen_paints_without_torch():
    script = (
        "import sys, qae_cli.app, qae_tui.app; sys.exit(bool({'torch', 'nltk', 'transformers'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def wait_for(condition):
    deadline = time.monotonic() + 240
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.skipif(not shutil.which("tmux"), reason="there is no tmux")
@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGHUP])
def test_killing_it_in_a_real_terminal_loses_nothing_that_was_shown(bench, number):
    def tmux(*arguments):
        return subprocess.run(["tmux", "-S", "socket", *arguments], capture_output=True, text=True, check=False).stdout

    try:
        tmux(
            "new-session",
            "-d",
            "-x80",
            "-y24",
            "env",
            "NO_COLOR=1",
            sys.executable,
            "-m",
            "qae_cli",
            "curate",
            ARTICLES,
        )
        wait_for(lambda: "keywords" in tmux("capture-pane", "-p"))
        tmux("send-keys", "j", "Space")
        wait_for(lambda: "1 judged" in tmux("capture-pane", "-p"))
        os.kill(int(tmux("display", "-p", "#{pane_pid}")), number)
        wait_for(lambda: not tmux("list-sessions"))
    finally:
        tmux("kill-server")
    assert len(Workbench.open(bench.path).state.judgements) == 1
