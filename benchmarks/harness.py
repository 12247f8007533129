"""What the benchmarks share: options, models and scores cached by name, and Markdown tables."""

import argparse
import json
import os
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

from qae.datasets.splitting import write_splits
from qae.evaluation.options import EvalOptions, Split
from qae.evaluation.run import evaluate
from qae.models.hub import SMALL_ENCODER
from qae.training.options import TrainOptions

SEEDS = (0, 1, 2)


def log(item):
    if isinstance(item, str):
        print(item, file=sys.stderr, flush=True)


@dataclass(frozen=True)
class Bench:
    data: Path
    work: Path
    split: Split
    encoder: str

    def cached(self, name, compute):
        path = self.work / f"{name}.json"
        if not path.exists():
            path.write_text(json.dumps(compute()))
        return json.loads(path.read_text())

    def train(self, name, *data, **options):
        """The model's folder. `data` are names of sets, or paths."""
        from qae.training.run import train

        out = self.work / f"{name}.model"

        def timed():
            started = time.monotonic()
            encoder = {} if "types" in options or "from_base" in options else {"encoder": self.encoder}
            paths = tuple(self.data / one for one in data)
            train(TrainOptions(out=out, data=paths, resume=True, **encoder | options), log)
            return time.monotonic() - started

        self.cached(f"{name}.seconds", timed)
        return out

    def seconds(self, model):
        return json.loads(model.with_suffix(".seconds.json").read_text())

    def score(self, name, data, **options):
        def timed():
            started = time.monotonic()
            result = evaluate(EvalOptions(data=self.data / data, split=self.split, **options), log)
            return result | {"seconds": time.monotonic() - started}

        return self.cached(f"{name}.{self.split}", timed)


def written(bench, name, splits):
    if not (bench.work / name).exists():
        write_splits(splits, bench.work / name)
    return bench.work / name


def f1(results, metric):
    """Of one result, or the mean of several."""
    return mean(r["metrics"][metric]["f1"] for r in (results if isinstance(results, list) else [results]))


def table(title, header, rows):
    def cell(value):
        return f"{value:.1f}" if isinstance(value, float) else "" if value is None else str(value)

    print(f"\n### {title}\n\n| {' | '.join(header)} |\n{'|---' * len(header)}|")
    for row in rows:
        print(f"| {' | '.join(map(cell, row))} |", flush=True)


def main(description, *tables, optional=()):
    """Runs the tables that the command line names, or all but the optional ones."""
    known = {one.__name__: one for one in (*tables, *optional)}
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("tables", nargs="*", help=f"any of: {', '.join(known)}")
    parser.add_argument("--data", type=Path, default=Path("../shared/data"), help="the folder of data sets")
    parser.add_argument("--work", type=Path, default=Path("build/benchmarks"), help="delete it to measure afresh")
    parser.add_argument("--split", type=Split, default=Split.TEST)
    parser.add_argument("--encoder", default=SMALL_ENCODER)
    given = parser.parse_args()
    if unknown := set(given.tables) - known.keys():
        parser.error(f"there is no table called {min(unknown)}")
    given.work.mkdir(parents=True, exist_ok=True)
    os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
    bench = Bench(given.data.resolve(), given.work.resolve(), given.split, given.encoder)
    for one in [known[name] for name in given.tables] or tables:
        one(bench)
