"""The base model on data that it never saw, with no label used for training or thresholds."""

import os
from unittest.mock import patch

from benchmarks.curation import SETS, simulated, trained_on
from benchmarks.harness import f1, log, main, table
from benchmarks.query_and_extract import seen_ten
from qae.curation.types_file import read_types
from qae.evaluation.options import Setting
from qae.extraction.options import Method
from qae.training.options import Only

BY_NAME = {"setting": Setting.ZERO_SHOT, "method": Method.BASE}
STRICT_SHARE = 0.3


def names_only(bench):
    def rows():
        for data in SETS:
            result = bench.score(f"base-{data}", data, **BY_NAME)
            overlap = result["metrics"]["TC-overlap"]
            yield (data, f1(result["baseline"], "TC-overlap"), overlap["precision"], overlap["recall"], overlap["f1"])

    table("Names only, TC-overlap", ["data", "names as keywords", "precision", "recall", "F1"], rows())


def keywords_only(bench):
    def rows():
        for data in SETS:
            result = trained_on(bench, data, simulated(bench, data, judgements=0, seed=0))
            yield data, f1(result["baseline"], "TC-overlap"), f1(result, "TC-overlap")

    table("Keywords and no judgements, TC-overlap", ["data", "keywords", "train --types"], rows())


def arguments(bench):
    def rows():
        for data in SETS:
            result = bench.score(f"base-{data}-gold", data, gold_triggers=True, **BY_NAME)
            by_role = {role: scores["AC-head"] for role, scores in result["per_role"].items()}
            for role, head in ({"all": result["metrics"]["AC-head"]} | by_role).items():
                yield data, role, head["precision"], head["recall"], head["f1"], head["mean_span_length"]

    table("Generic arguments, AC-head, gold triggers", ["data", "role", "precision", "recall", "F1", "words"], rows())


def strict(bench):
    """A base model rebuilt without anything like the test types, and the QA baseline trained on ten GENEVA types."""
    from qae.base.recipe import Recipe, build

    names = tuple(t.name for data in SETS for t in read_types(bench.data / data / "types.toml"))
    folder = bench.work / "strict-base"
    if not folder.exists():
        build(Recipe(data=bench.data, out=folder, hold_out=names, only=Only.TRIGGERS, share=STRICT_SHARE), log)
    qa = seen_ten(bench, "qa-binary")

    def rows():
        for data in SETS:
            with patch.dict(os.environ, QAE_BASE=str(folder)):
                result = bench.score(f"strict-{data}", data, **BY_NAME)
            asked = bench.score(f"qa-{data}", data, model=qa, setting=Setting.ZERO_SHOT)
            yield data, *(f1(one, "TC-overlap") for one in (result["baseline"], result, asked))

    table("Strict zero-shot, TC-overlap", ["data", "names as keywords", "strict base", "QA baseline"], rows())


if __name__ == "__main__":
    main(__doc__, names_only, arguments, keywords_only, strict)
