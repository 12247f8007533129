"""Supervised scores, and the tables of Query and Extract on open data."""

import shutil
from pathlib import Path

from benchmarks.harness import SEEDS, f1, main, table, written
from qae.datasets.reading import read_split
from qae.evaluation.options import Roles, Setting
from qae.models.options import Ablation, Arch
from qae.training.options import Only

TYPE_MAP = Path(__file__).with_name("geneva-m2e2.toml")
SYSTEMS = {
    "fast": {},
    "paper": {"arch": Arch.PAPER},
    "qa": {"arch": Arch.QA},
    "qa-binary": {"arch": Arch.QA, "qa_binary": True},
}
# The pairwise models encode a sentence once for each of GENEVA's 105 unseen types.
ZERO_SHOT_SENTENCES = 200


def model(bench, data, system="fast", seed=0):
    return bench.train(f"{data}-{system}-{seed}", data, seed=seed, **SYSTEMS[system])


def scored(bench, data, system="fast", seed=0, **gold):
    folder = model(bench, data, system, seed)
    return bench.score("-".join([folder.stem, *gold]), data, model=folder, **gold)


def supervised(bench):
    def rows():
        for data, seeds in (("m2e2", SEEDS), ("phee", (0,)), ("geneva", (0,)), ("casie", (0,))):
            results = [scored(bench, data, seed=seed) for seed in seeds]
            given = [scored(bench, data, seed=seed, gold_triggers=True) for seed in seeds]
            minutes = max(bench.seconds(model(bench, data, seed=seed)) for seed in seeds) / 60
            figures = [f1(results, metric) for metric in ("TI", "TC", "AI", "AC", "AC+")]
            yield data, f1(results[0]["baseline"], "TC"), *figures, f1(given, "AC"), minutes

    header = ["data", "keywords' TC", "TI", "TC", "AI", "AC", "AC+", "AC, gold triggers", "minutes to train"]
    table("Supervised, fast", header, rows())


def architectures(bench):
    def rows():
        for system in SYSTEMS:
            result, seconds = scored(bench, "m2e2", system), bench.seconds(model(bench, "m2e2", system))
            figures = [f1(result, metric) for metric in ("TC", "AC", "AC+")]
            yield (system, *figures, result.get("entities", {}).get("f1"), round(seconds), round(result["seconds"]))

    header = ["model", "TC", "AC", "AC+", "entity F1", "seconds to train", "seconds to score"]
    table("Architectures on M2E2, seed 0 (Tables 1 and 6)", header, rows())


def gold_inputs(bench):
    def rows():
        for given in ((), ("entities",), ("triggers",), ("triggers", "entities")):
            gold = {f"gold_{name}": True for name in given}
            results = [scored(bench, "m2e2", system, **gold) for system in ("paper", "fast")]
            yield " and ".join(given) or "none", *(f1(r, metric) for r in results for metric in ("AC", "AC+"))

    table("Gold inputs on M2E2 (Table 7)", ["given", "paper AC", "paper AC+", "fast AC", "fast AC+"], rows())


def seen_ten(bench, system):
    epochs = {} if system == "fast" else {"epochs": 2}
    return bench.train(f"seen10-{system}", "geneva", seen_types=10, **SYSTEMS[system], **epochs)


def zero_shot(bench):
    def rows():
        for system in ("fast", "paper", "qa-binary"):
            folder = seen_ten(bench, system)
            options = {"model": folder, "setting": Setting.ZERO_SHOT}
            found = bench.score(folder.stem, "geneva", sample=ZERO_SHOT_SENTENCES, **options)
            given = bench.score(f"{folder.stem}-gold", "geneva", gold_triggers=True, **options)
            yield system, f1(found["baseline"], "TC"), f1(found, "TC"), f1(found, "AC+"), f1(given, "AC")

    header = ["model", "names as keywords, TC", "TC", "AC+", "AC, gold triggers"]
    table("Zero-shot on GENEVA's unseen types (Table 2)", header, rows())


def transfer(bench):
    def rows():
        joint = bench.train("joint-fast", "m2e2", "geneva", epochs=4)
        for target, source in (("m2e2", "geneva"), ("geneva", "m2e2")):
            for system in ("fast", "qa") if source == "m2e2" else ("fast",):
                options = {"setting": Setting.CROSS_ONTOLOGY, "type_map": TYPE_MAP, "roles": Roles.OWN}
                folder = model(bench, source, system)
                direct = bench.score(f"{folder.stem}-on-{target}", target, model=folder, **options)
                yield source, target, system, *figures(direct), f1(direct["shared_types"], "TC")
            yield target, target, "fast", *figures(scored(bench, target)), None
            yield ("both", target, "fast", *figures(bench.score(f"joint-on-{target}", target, model=joint)), None)

    def figures(result):
        return f1(result["baseline"], "TC"), *(f1(result, metric) for metric in ("TC", "AC", "AC+"))

    header = ["source", "target", "model", "keywords' TC", "TC", "AC", "AC+", "TC, shared types"]
    table("Across ontologies (Table 3)", header, rows())


def ablations(bench):
    """The argument models share the whole model's entity tagger, so they need only the sentences with events."""
    splits = {split: read_split(bench.data / "m2e2", split).sentences for split in ("train", "dev")}
    eventful = written(bench, "m2e2-eventful", {split: [s for s in some if s.events] for split, some in splits.items()})

    def rows():
        for part in (None, *Ablation):
            without = (part,) if part else ()
            on_triggers = part in (Ablation.IN_CONTEXT_ATTENTION, Ablation.EVENT_TYPE_ATTENTION)
            folder = model(bench, "m2e2", "paper")
            if part:
                only, data = (Only.TRIGGERS, "m2e2") if on_triggers else (Only.ARGUMENTS, eventful)
                folder = bench.train(f"without-{part}", data, arch=Arch.PAPER, without=without, only=only)
                if (folder / "entities").exists():
                    shutil.copytree(model(bench, "m2e2", "paper") / "entities", folder / "entities", dirs_exist_ok=True)
            tc = ac = ac_plus = None
            if on_triggers or not part:
                tc = f1(bench.score(folder.stem, "m2e2", model=folder), "TC")
            if not on_triggers:
                given = bench.score(f"{folder.stem}-gold_triggers", "m2e2", model=folder, gold_triggers=True)
                ac, ac_plus = f1(given, "AC"), f1(given, "AC+")
            yield part or "nothing", tc, ac, ac_plus

    table("Ablations on M2E2 (Table 4)", ["without", "TC", "AC, gold triggers", "AC+, gold triggers"], rows())


if __name__ == "__main__":
    main(__doc__, supervised, architectures, gold_inputs, zero_shot, transfer, ablations)
