"""A simulated curator: F1 against judgements, and whether the audit's intervals hold the truth."""

import random
import shutil
from collections import Counter
from statistics import mean

from benchmarks.harness import SEEDS, f1, log, main, table
from qae.curation.audit import measure
from qae.curation.state import AuditSentence, Judgement, Snippet
from qae.curation.workbench import Workbench
from qae.datasets.reading import read_split
from qae.extraction.options import Method
from qae.records import Event
from qae.training.options import Only

SETS = ("m2e2-articles", "casie")
MOST = 50
AUDITS = 400


def simulated(bench, data, judgements, seed):
    from qae.curation.simulation import simulate

    path = bench.work / f"{data}-{judgements}-{seed}.db"

    def run():
        for stale in (path, path.with_suffix(".corpus.jsonl")):
            stale.unlink(missing_ok=True)
        if judgements == MOST:
            simulate(bench.data / data, bench.data / data / "types.toml", path, judgements, seed, "auto", log)
            return
        # The curator takes the types in turn, so a shorter simulation is the start of the longest.
        shorter = Workbench.open(shutil.copy(simulated(bench, data, MOST, seed), path))
        while any(len(curated.judgements) > judgements for curated in shorter.state.types):
            shorter.undo()

    bench.cached(f"{path.stem}.simulated", run)
    return path


def live_on(bench, data, path):
    return bench.score(f"{path.stem}-live", data, types=path, method=Method.LIVE)


def trained_on(bench, data, path):
    model = bench.train(path.stem, types=path, seed=int(path.stem[-1]))
    return bench.score(f"{path.stem}-trained", data, types=path, model=model, method=Method.TRAINED)


def live(bench):
    def rows():
        for data in SETS:
            runs = [[live_on(bench, data, simulated(bench, data, n, s)) for s in SEEDS] for n in (10, 25, 50)]
            none = live_on(bench, data, simulated(bench, data, 0, 0))
            yield data, *(f1(one, "TC-overlap") for one in (none["baseline"], none, *runs))

    table("The live model by judgements a type, TC-overlap", ["data", "keywords", "0", "10", "25", "50"], rows())


def trained(bench):
    def rows():
        for data in SETS:
            runs = [
                [trained_on(bench, data, simulated(bench, data, n, s)) for s in seeds]
                for n, seeds in ((10, SEEDS[:1]), (MOST, SEEDS))
            ]
            yield data, *(f1(one, "TC-overlap") for one in (runs[0][0]["baseline"], *runs))

    table("train --types by judgements a type, TC-overlap", ["data", "keywords", "10", "50"], rows())


def all_gold(bench):
    data = SETS[0]
    models = [bench.train(f"all-gold-{s}", data, from_base=True, only=Only.TRIGGERS, seed=s) for s in SEEDS]
    results = [bench.score(model.stem, data, model=model) for model in models]
    table("The same model on all gold labels", ["data", "TC-overlap"], [(data, f1(results, "TC-overlap"))])


def audit(bench):
    """Dev sentences are the corpus, and gold labels answer. Each audit draws its own random order."""
    from qae.base.loading import load_base
    from qae.curation.live import LiveModel
    from qae.models.device import pick_device

    def rows():
        for data in SETS:
            curation = Workbench.open(simulated(bench, data, 50, 0)).state
            ids = {curated.name: curated.id for curated in curation.types}
            gold = read_split(bench.data / data, "dev").sentences
            read = [_read_in_full(sentence, ids) for sentence in gold]
            predicted = LiveModel(load_base(pick_device())).fit(curation).detect([i.sentence.words for i in read])
            truth, held, widths = measure(read, predicted, ids), Counter(), []
            for seed in range(AUDITS):
                # With replacement, so that the sample is as from a corpus far larger than it.
                drawn = random.Random(seed).choices(range(len(read)), k=20_000)
                found = measure(*_audited(drawn, read, predicted), ids)
                for name in ("trigger_precision", "trigger_recall"):
                    low, high = found[name]["interval"]
                    held[name] += low <= truth[name]["value"] <= high
                precision = found["trigger_precision"]
                widths.append(max(abs(end - precision["value"]) for end in precision["interval"]))
            yield data, *(100 * count / AUDITS for count in held.values()), mean(widths), max(widths)

    header = ["data", "precision held, %", "recall held, %", "precision's reach, mean", "largest"]
    table(f"{AUDITS} audits of 100 predictions and 200 sentences", header, rows())


def _read_in_full(sentence, ids):
    snippet = Snippet(" ".join(sentence.words))
    starts = [sum(len(word) + 1 for word in sentence.words[:at]) for at in range(len(sentence.words) + 1)]
    triggers = {Event(e.type, e.trigger) for e in sentence.events if sentence.holds(e.trigger)}
    marked = [(e.type, Snippet(snippet.text, starts[e.trigger.start], starts[e.trigger.end] - 1)) for e in triggers]
    return AuditSentence(snippet, frozenset(ids.values()), tuple(Judgement(ids[t], s, True) for t, s in marked))


def _audited(drawn, read, predicted):
    """The first 200 sentences are read in full. Past them, only predictions are judged, up to the hundredth."""
    items, events, judged = [], [], 0
    for number, n in enumerate(drawn):
        if number >= 200 and judged >= 100:
            break
        # Where a rejection and an accepted trigger overlap, the audit takes the accepted one.
        asked = [j for j in read[n].judgements if any(e.trigger.overlaps(j.snippet.span) for e in predicted[n])]
        wrong = [Judgement(t, read[n].sentence.at(e.trigger), False) for e in predicted[n] for t in read[n].read_for]
        items.append(read[n] if number < 200 else AuditSentence(read[n].sentence, frozenset(), (*asked, *wrong)))
        events.append(predicted[n])
        judged += len(predicted[n])
    return items, events


if __name__ == "__main__":
    main(__doc__, live, trained, all_gold, audit)
