"""A simulated curator, who answers the review queue from a data set's training labels."""

import json
import random
from collections.abc import Iterable
from pathlib import Path

from qae.base.loading import load_base
from qae.curation.live import LiveModel
from qae.curation.pool import Pool
from qae.curation.queue import review_queue
from qae.curation.search import Search
from qae.curation.state import Snippet
from qae.curation.types_file import read_types
from qae.curation.workbench import Workbench
from qae.datasets.reading import read_for_training
from qae.errors import QaeError
from qae.files import replacing
from qae.models.device import pick_device
from qae.progress import Progress, Report, silent
from qae.records import Sentence
from qae.text.corpus import Corpus
from qae.text.indexing import update_index
from qae.text.tokens import one_line


class Oracle:
    """It holds the labels, and tells only what a person would on being shown a snippet."""

    def __init__(self, sentences: Iterable[Sentence]) -> None:
        self._texts: dict[str, str] = {}
        self._triggers: dict[str, list[tuple[str, int, int]]] = {}
        for sentence in sentences:
            text = self._texts.get(sentence.doc_id, "")
            for event in (event for event in sentence.events if sentence.holds(event.trigger)):
                before = one_line(" ".join(sentence.words[: event.trigger.start]))
                start = len(text) + len(before) + bool(before)
                end = start + len(one_line(sentence.text(event.trigger)))
                self._triggers.setdefault(sentence.doc_id, []).append((event.type.casefold(), start, end))
            self._texts[sentence.doc_id] = text + one_line(" ".join(sentence.words)) + "\n\n"

    @property
    def types(self) -> set[str]:
        return {name for triggers in self._triggers.values() for name, _, _ in triggers}

    def write_corpus(self, path: Path) -> None:
        """The text alone."""
        with replacing(path) as fresh, fresh.open("w", encoding="utf-8") as stream:
            stream.writelines(json.dumps({"id": key, "text": text}) + "\n" for key, text in self._texts.items())

    def triggers(self, name: str, sentence: Snippet) -> list[Snippet]:
        """The type's triggers in a sentence."""
        at = self._texts[sentence.doc_id].find(sentence.text)
        return [
            Snippet(sentence.text, max(start - at, 0), min(end - at, len(sentence.text)), sentence.doc_id)
            for kind, start, end in self._triggers.get(sentence.doc_id, ())
            if kind == name.casefold() and start < at + len(sentence.text) and end > at
        ]

    def answer(self, name: str, snippet: Snippet) -> Snippet | None:
        """For yes, the snippet with its span put right."""
        return next((trigger for trigger in self.triggers(name, snippet) if trigger.overlaps(snippet)), None)


def simulate(
    data: Path, keywords: Path, types: Path, judgements: int, seed: int, device: str, report: Report = silent
) -> Workbench:
    """Writes a curation file, and beside it the training text that is its corpus."""
    corpus = Corpus(types.with_suffix(".corpus.jsonl"))
    for path in (types, corpus.path):
        if path.exists():
            raise QaeError(f"{path} exists, and `simulate` never overwrites. Choose another --types.")
    definitions = read_types(keywords)
    oracle = Oracle(sentence for sentence in read_for_training(data)[0].sentences if sentence.complete)
    if unknown := [t.name for t in definitions if t.name.casefold() not in oracle.types]:
        raise QaeError(
            f"The fully labelled training sentences of {data} have no {', '.join(unknown)}. "
            f"They have: {', '.join(sorted(oracle.types)) or 'no type'}."
        )
    base = load_base(pick_device(device), arguments=False)
    oracle.write_corpus(corpus.path)
    bench = Workbench.open(types, create=True)
    bench.use_corpus(corpus)
    bench.import_types(definitions)
    live, rng = LiveModel(base), random.Random(seed)
    pool = Pool(Search(update_index(corpus, report).index), live, seed)
    for number in range(judgements):
        for type_id in [curated.id for curated in bench.state.types]:
            fitted = live.fit(bench.state).types[type_id]
            # A person is a judgement or two ahead of the model, and so takes one of the first few.
            if queue := review_queue(fitted, pool.blocks(fitted.curated), frozenset())[:3]:
                snippet = rng.choice(queue).snippet
                trigger = oracle.answer(fitted.curated.name, snippet)
                bench.judge(type_id, trigger or snippet, trigger is not None)
        report(Progress("Judging", number + 1, judgements, f"{len(bench.state.judgements):,} judgements"))
    return bench
