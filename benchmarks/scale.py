"""Growth with the corpus, and how quickly the screen answers on a large one."""

import asyncio
import json
import os
import random
import shutil
import subprocess
import sys
import time

import numpy as np

import qae_cli  # noqa: F401  It sets the collector as the command does.
from benchmarks.harness import main, table
from qae.curation.types_file import read_types
from qae.curation.workbench import Workbench
from qae.text.corpus import Corpus
from qae.text.indexing import update_index

QAE = [sys.executable, "-m", "qae_cli"]
COPIES_FOR_A_MILLION = 9


def reuters(bench, name, every=1, copies=1):
    """In each further copy, every fourth word is swapped for another of its article."""
    path = bench.work / f"{name}.jsonl"
    if not path.exists():
        corpus = Corpus(bench.data / "reuters")
        documents = [d for d, _, _ in corpus.documents(corpus.files(print), lambda _: None)][::every]
        with path.open("w") as stream:
            for copy in range(copies):
                rng = random.Random(copy)
                for document in documents:
                    words = document.text.split(" ")
                    plain = [at for at, word in enumerate(words) if copy and word.isalpha() and word.islower()]
                    for at in plain[copy % 4 :: 4]:
                        words[at] = words[rng.choice(plain)]
                    record = {"id": f"{copy}-{document.id}", "date": document.date, "text": " ".join(words)}
                    stream.write(json.dumps(record) + "\n")
    return path


def curation(bench, corpus):
    path = bench.work / "scale.db"
    path.unlink(missing_ok=True)
    workbench = Workbench.open(path, create=True)
    workbench.use_corpus(Corpus(corpus))
    workbench.import_types(read_types(bench.data / "m2e2-articles" / "types.toml"))
    return workbench


def measured(bench, *arguments):
    """A command's JSON, seconds and peak megabytes, with an empty index cache."""
    shutil.rmtree(bench.work / "cache", ignore_errors=True)
    cache = {"XDG_CACHE_HOME": str(bench.work / "cache")} if arguments[0] == "index" else {}
    started = time.monotonic()
    with subprocess.Popen(
        [*QAE, *map(str, arguments), "--json"], stdout=subprocess.PIPE, env=os.environ | cache
    ) as run:
        result = json.load(run.stdout)
        usage = os.wait4(run.pid, 0)[2]
    return result, time.monotonic() - started, usage.ru_maxrss / 1024


def growth(bench):
    def rows():
        corpora = reuters(bench, "tenth", every=10), reuters(bench, "whole")
        types = curation(bench, corpora[0]).path
        for command, *options in (["index"], ["extract", "--types", types, "--out", bench.work / "scale.csv"]):
            (_, *small), (_, *large) = (measured(bench, command, corpus, *options) for corpus in corpora)
            yield (
                command,
                small[0],
                large[0],
                large[0] / small[0],
                round(small[1]),
                round(large[1]),
                f"{large[1] / small[1]:.2f}",
            )

    header = ["command", "seconds, a tenth", "all", "ratio", "MB, a tenth", "all", "ratio"]
    table("A tenth of Reuters against all of it", header, rows())


def million(bench):
    corpus = reuters(bench, "million", copies=COPIES_FOR_A_MILLION)
    result, seconds, megabytes = measured(bench, "index", corpus)
    table("Indexing", ["sentences", "seconds", "MB"], [(f"{result['sentences']:,}", seconds, round(megabytes))])
    update_index(Corpus(corpus))
    workbench = curation(bench, corpus)
    opening = min(_seconds_to_paint(bench, corpus, workbench.path) for _ in range(3))
    adding, similar = asyncio.run(_drive(workbench, corpus, _keywords_and_suggestions))
    rows = [("opening again", 1000 * opening), ("adding a keyword", max(adding)), ("Find similar, warm", max(similar))]
    table("The screen on that corpus, at worst", ["action", "milliseconds"], [(name, round(ms)) for name, ms in rows])


def latency(bench):
    corpus = reuters(bench, "whole")
    keys, queues = asyncio.run(_drive(curation(bench, corpus), corpus, _judging))
    rows = [(n, *np.percentile(ms, [50, 95]).tolist()) for n, ms in (("a key", keys), ("the queue", queues))]
    table("Judging on Reuters at 200x50, in milliseconds", ["", "median", "95th percentile"], rows)


def _seconds_to_paint(bench, corpus, types):
    tmux = ["tmux", "-S", str(bench.work / "socket")]
    started = time.monotonic()
    subprocess.run([*tmux, "new-session", "-d", "-x200", "-y50", *QAE, "curate", corpus, "--types", types], check=True)
    while b"keywords" not in subprocess.check_output([*tmux, "capture-pane", "-p"]):
        time.sleep(0.02)
    seconds = time.monotonic() - started
    subprocess.run([*tmux, "kill-server"], check=True)
    time.sleep(1)
    return seconds


async def _drive(workbench, corpus, script):
    from textual.events import Key

    from qae_tui.app import CurateApp

    app = CurateApp(workbench, update_index(Corpus(corpus)))
    async with app.run_test(size=(200, 50)) as pilot:

        async def press(key):
            """Milliseconds until the screen is drawn, and until the assistant has answered."""
            drawn, before = asyncio.Event(), (app.session.state, app.screen)
            started = time.perf_counter()
            app.post_message(Key(key, key if len(key) == 1 else None))
            while key != "s" and (app.session.state, app.screen) == before:
                await asyncio.sleep(0.001)
            app.screen.call_after_refresh(drawn.set)
            await drawn.wait()
            shown = time.perf_counter()
            await asyncio.sleep(0.02)
            await app.session.background.idle.wait()
            return 1000 * (shown - started), 1000 * (time.perf_counter() - started)

        await pilot.pause(1)
        await app.session.background.idle.wait()
        return await script(pilot, press)


async def _judging(pilot, press):
    await press("v")
    rng = random.Random(0)
    return list(zip(*[await press(rng.choice("yn")) for _ in range(100)], strict=True))


async def _keywords_and_suggestions(pilot, press):
    await press("s")
    adding, similar = [], []
    for number, keyword in enumerate(["strike", "say", "shipment", "trade talks", "death toll"], start=1):
        await pilot.press(str(number), "a", *keyword)
        adding.append((await press("enter"))[0])
        similar.append((await press("s"))[1])
    return adding, similar


if __name__ == "__main__":
    main(__doc__, growth, million, latency)
