"""How a curation file becomes training examples: distant supervision, corrected by the live model.

Keyword hits taken as true only teach a model its keywords. So the live model labels the hits, the words
like them and a random sample, each with its probability, and the user's judgements overrule it.
"""

import random
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import islice

import torch

from qae.base.loading import load_base
from qae.curation.live import LiveModel, decoded
from qae.curation.search import Search
from qae.curation.state import Curation, Snippet
from qae.curation.words import WordTable
from qae.curation.workbench import Workbench
from qae.errors import QaeError
from qae.models.arguments.common import ArgumentExample
from qae.models.device import Device
from qae.models.model import EventModel
from qae.models.triggers.common import Label, TriggerExample
from qae.progress import Report
from qae.records import GENERIC_ROLES, Event, EventType, Sentence, Span
from qae.text.indexing import update_index
from qae.text.keywords import folded
from qae.training.material import Material
from qae.training.options import TrainOptions
from qae.training.thresholds import HeldOut

_SAMPLE = 4000
_HITS_PER_KEYWORD = 100
_HITS_PER_TYPE = 900
_FOUND_WORDS = 15
_HITS_PER_FOUND_WORD = 25
_HELD_OUT_EVERY = 10
# With fewer sentences or judgements than these, none can be spared from training.
_SPLIT_FROM = 1500
_SPARE_FROM = 60
_TUNE_FROM = 30
_JUDGED_WEIGHT = 2.0
_NEGLIGIBLE = 0.04
_REHEARSED = 200


def from_curation(options: TrainOptions, device: Device, report: Report) -> tuple[Material, str]:
    """The material, and the fingerprint of the curation that it was made from."""
    assert options.types is not None
    bench = Workbench.open(options.types)
    whole = bench.state
    if not whole.types:
        raise QaeError(f"{options.types} has no types yet. Define some with `qae curate` or `qae types import`.")
    indexed = update_index(bench.required_corpus(options.corpus), report)
    for note in indexed.notes[:5]:
        report(note)

    can_split = indexed.documents >= _HELD_OUT_EVERY and indexed.sentences >= _SPLIT_FROM

    def is_held_out(snippet: Snippet) -> bool:
        return can_split and zlib.crc32(snippet.doc_id.encode()) % _HELD_OUT_EVERY == 0

    spare = len(whole.judgements) >= _SPARE_FROM
    hidden = {j.snippet.text for j in whole.judgements if spare and is_held_out(j.snippet)}
    known = whole.without({j for j in whole.judgements if j.snippet.text in hidden})
    report("Labelling sentences from the corpus with the live model.")
    base = load_base(device)
    live = LiveModel(base).fit(known)
    labelled = _labelled(whole, Search(indexed.index), live, options.seed)

    verdicts: dict[str, list[Label]] = defaultdict(list)
    for curated in whole.types:
        for j in curated.judgements:
            verdicts[j.snippet.text].append(Label(curated.name, j.snippet.span, float(j.accepted), _JUDGED_WEIGHT))
    names = tuple(curated.name for curated in whole.types)
    examples, held_out = [], []
    for sentence, guessed in labelled:
        judged = verdicts.get(sentence.text, [])
        labels = [x for x in guessed if not any(x.type == j.type and x.span.overlaps(j.span) for j in judged)] + judged
        if sentence.text in hidden or (is_held_out(sentence) and not judged):
            events = tuple(Event(x.type, x.span) for x in labels if x.target >= live.threshold)
            held_out.append(Sentence("", sentence.doc_id, sentence.words, events))
        else:
            examples.append(TriggerExample(sentence.words, names, tuple(labels)))

    counts = Counter(x.type for example in examples for x in example.labels if x.target >= live.threshold)
    if not counts:
        raise QaeError(f"No type of {options.types} has an example in the corpus. Add keywords with `qae curate`.")
    if missing := [name for name in names if not counts[name]]:
        report(f"No examples of {', '.join(missing)}: add keywords that occur in the corpus.")
    arguments = [
        ArgumentExample(j.snippet.words, t.name, j.snippet.span, t.definition.roles, j.labelled())
        for t in whole.types
        for j in t.judgements
        if j.accepted and j.arguments is not None
    ]
    corrected = {example.words for example in arguments}
    uncorrected = [example for example in examples if example.words not in corrected]
    summary = (
        f"{options.types}: {len(examples):,} sentences with {counts.total():,} triggers "
        f"({', '.join(f'{name} {counts[name]:,}' for name in names)}); {len(known.judgements):,} "
        f"judgements, {len(arguments):,} with arguments; {len(held_out):,} sentences of other articles held out"
    )
    material = Material(
        summary=summary,
        types=whole.definitions,
        triggers=examples,
        arguments=2 * arguments + _rehearsed(base, uncorrected, _REHEARSED - len(arguments)) if arguments else [],
        held_out=[HeldOut(held_out, whole.definitions)] if sum(len(s.events) for s in held_out) >= _TUNE_FROM else [],
        threshold=live.threshold,
    )
    return material, whole.fingerprint()


def _rehearsed(base: EventModel, examples: Sequence[TriggerExample], count: int) -> list[ArgumentExample]:
    """The base model's own answers, so that a few corrections do not make it forget the rest."""
    sure = [(e.words, Event(x.type, x.span)) for e in examples for x in e.labels if x.target > 0.5]
    sure = random.Random(0).sample(sure, min(len(sure), max(count, 0)))
    types = [EventType(name) for name in {event.type for _, event in sure}]
    found = base.attach([words for words, _ in sure], [[event] for _, event in sure], types)
    return [
        ArgumentExample(words, event.type, event.trigger, GENERIC_ROLES, event.arguments)
        for (words, _), [event] in zip(sure, found, strict=True)
    ]


def _labelled(curation: Curation, search: Search, live: LiveModel, seed: int) -> list[tuple[Snippet, list[Label]]]:
    """The judged sentences, a random sample, and the hits of keywords and of the other triggers in those."""
    taken: dict[str, tuple[Snippet, list[Label]]] = {}

    def add(snippets: Iterable[Snippet]) -> None:
        new = {s.text: s for s in snippets if s.text not in taken and s.text not in curation.audit_texts}
        labels = _labels(live, live.read([snippet.words for snippet in new.values()]))
        taken.update(zip(new, zip(new.values(), labels, strict=True), strict=True))

    add(judgement.snippet for judgement in curation.judgements)
    add(map(Snippet.of, islice(search.index.shuffled(seed + 2), _SAMPLE)))
    found: dict[str, Counter[str]] = defaultdict(Counter)
    for sentence, labels in taken.values():
        for label in (label for label in labels if label.target >= live.threshold):
            found[label.type][folded(sentence.at(label.span).trigger)] += 1
    for curated in curation.types:
        keywords = curated.keywords
        others = [word for word, _ in found[curated.name].most_common(_FOUND_WORDS + len(keywords))]
        each = min(_HITS_PER_KEYWORD, max(_HITS_PER_TYPE // max(len(keywords), 1), 5))
        caps = dict.fromkeys(others, _HITS_PER_FOUND_WORD) | dict.fromkeys(map(folded, keywords), each)
        add(hit for keyword, cap in caps.items() for hit in search.hits(keyword, cap))
    return list(taken.values())


@torch.inference_mode()
def _labels(live: LiveModel, table: WordTable) -> list[list[Label]]:
    """For each sentence: whole triggers where the live model finds one, and single words where it has doubts."""
    labels: list[list[Label]] = [[] for _ in table.sentences]
    for fitted in live.types.values():
        probabilities = fitted.probabilities(table)
        for row in ((probabilities >= _NEGLIGIBLE) & (probabilities < live.threshold)).nonzero()[:, 0].tolist():
            word = Span(table.positions[row], table.positions[row] + 1)
            labels[table.owners[row]].append(Label(fitted.curated.name, word, float(probabilities[row])))
        for n, event in decoded(fitted, table, probabilities, live.threshold):
            rest = [x for x in labels[n] if x.type != event.type or not x.span.overlaps(event.trigger)]
            labels[n] = [*rest, Label(event.type, event.trigger, event.score)]
    return labels
