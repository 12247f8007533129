"""The experiments of Chan et al., with their CNNs, on M2E2 split by article."""

import random
from dataclasses import replace

from benchmarks.harness import main, table, written
from qae.curation.types_file import read_types
from qae.datasets.ontology import only_types
from qae.datasets.reading import read_split
from qae.evaluation.metrics import Counts
from qae.evaluation.options import Roles, Setting
from qae.extraction.choosing import keyword_detector
from qae.models.options import Arch
from qae.training.options import Only

DATA = "m2e2-articles"
ARGUMENT_CNN = {"arch": Arch.CNN, "only": Only.ARGUMENTS}


def triggers(bench):
    """Gold labels stand in for the adjudicator, who keeps the keyword hits that are right."""
    keywords = bench.data / DATA / "types.toml"
    train, dev = (read_split(bench.data / DATA, split).sentences for split in ("train", "dev"))
    hits = list(zip(train, keyword_detector(read_types(keywords))([s.words for s in train]), strict=True))
    distant = [replace(sentence, events=tuple(found)) for sentence, found in hits]
    adjudicated = [
        replace(
            s,
            events=tuple(e for e in found if any(e.type == g.type and e.trigger.overlaps(g.trigger) for g in s.events)),
        )
        for s, found in hits
    ]
    wanted = sum(len(sentence.events) for sentence in adjudicated)
    documents = sorted({sentence.doc_id for sentence in train})
    random.Random(0).shuffle(documents)
    sampled = []
    while sum(len(sentence.events) for sentence in sampled) < wanted:
        document = documents.pop()
        sampled += [sentence for sentence in distant if sentence.doc_id == document]

    def rows():
        for name, sentences in (("distant", distant), ("adjudicated", adjudicated), ("down-sampled", sampled)):
            data = written(bench, name, {"train": sentences, "dev": dev})
            model = bench.train(name, data, arch=Arch.CNN, only=Only.TRIGGERS)
            result = bench.score(name, DATA, model=model, keywords=keywords)
            scores = result["metrics"]["TC-overlap"]
            yield (name, sum(len(s.events) for s in sentences), scores["precision"], scores["recall"], scores["f1"])
        scores = result["baseline"]["metrics"]["TC-overlap"]
        yield "the keywords", None, scores["precision"], scores["recall"], scores["f1"]

    table("Trigger CNN, TC-overlap (Table 3)", ["training", "examples", "precision", "recall", "F1"], rows())


def arguments(bench):
    """Candidates are the gold entities, as in the paper."""
    splits = {split: read_split(bench.data / DATA, split).sentences for split in ("train", "dev", "test")}
    names = {event.type for sentence in splits["train"] for event in sentence.events}
    gold = {"gold_triggers": True, "gold_entities": True}

    def fitted(name, kept, **options):
        # Sentences with no event teach the argument model nothing.
        parts = {s: [x for x in only_types(splits[s], kept) if x.events] for s in ("train", "dev")}
        return bench.train(name, written(bench, name, parts), **ARGUMENT_CNN, **options)

    def left_out(parent):
        own = {name for name in names if name.startswith(f"{parent}:")}
        data = written(bench, f"only-{parent}", {s: only_types(splits[s], own) for s in splits})
        model = fitted(f"cnn-without-{parent}", names - own, generic_roles=True)
        return bench.score(f"cnn-without-{parent}", data, model=model, setting=Setting.ZERO_SHOT, **gold)

    def row(name, results):
        def total(pick):
            parts = [scores for result in results if (scores := pick(result))]
            return sum((Counts(p["correct"], p["predicted"], p["gold"]) for p in parts), Counts()).as_json()

        overall = total(lambda result: result["metrics"]["AC+"])
        roles = [total(lambda r, role=role: r["per_role"].get(role, {}).get("AC")) for role in ("Actor", "Place")]
        return name, overall["precision"], overall["recall"], overall["f1"], *(role["f1"] for role in roles)

    def rows():
        generic = fitted("cnn-generic", names, generic_roles=True)
        yield row("generic", [bench.score("cnn-generic", DATA, model=generic, **gold)])
        yield row("leave one coarse type out", [left_out(p) for p in sorted({n.partition(":")[0] for n in names})])
        own = fitted("cnn-own", names)
        yield row("own roles, mapped afterwards", [bench.score("cnn-own", DATA, model=own, roles=Roles.MAPPED, **gold)])

    header = ["training", "precision", "recall", "AC+", "Actor AC", "Place AC"]
    table("Argument CNN, gold triggers and entities (Table 4)", header, rows())


if __name__ == "__main__":
    main(__doc__, triggers, arguments)
