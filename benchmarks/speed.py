"""Extraction and training against the bare encoder, timed in one run on the same Reuters sentences."""

import json
import random
import time
import warnings
from copy import deepcopy
from dataclasses import replace
from functools import cache, partial
from itertools import islice

import torch
import transformers

from benchmarks.curation import simulated
from benchmarks.harness import main, table
from benchmarks.query_and_extract import model as model_of
from qae.base.loading import load_base
from qae.curation.types_file import read_types
from qae.curation.workbench import Workbench
from qae.datasets.ontology import event_types
from qae.datasets.reading import read_split
from qae.evaluation.metrics import total
from qae.extraction.choosing import detector
from qae.extraction.extractor import Extractor
from qae.extraction.options import Method
from qae.extraction.run import Job, extract_corpus
from qae.extraction.screen import FLOOR, screened
from qae.models.batching import by_length, padded
from qae.models.device import CPU, Device, pick_device
from qae.models.encoder import Encoder
from qae.models.manifest import Manifest
from qae.models.model import EventModel, load_model
from qae.models.options import Arch, Design
from qae.models.triggers.fast import FastTriggers
from qae.models.triggers.paper import PaperTriggers
from qae.records import EventType
from qae.text.corpus import Corpus
from qae.text.sentences import sentence_spans
from qae.text.tokens import one_line, tokenize
from qae.training.loop import Trainer
from qae.training.material import from_data
from qae.training.options import TrainOptions
from qae.training.stages import trigger_stage

ROUNDS = 3
SENTENCES_A_DOCUMENT = 8


@cache
def sentences(bench, count):
    """All different, so that nothing is skipped as a repeat."""
    corpus, found = Corpus(bench.data / "reuters"), {}
    for document, _, _ in islice(corpus.documents(corpus.files(print), lambda _: None), 0, None, 3):
        for start, end in sentence_spans(document.text):
            found.setdefault(tokenize(document.text[start:end]).words, one_line(document.text[start:end]))
        if len(found) >= count:
            break
    return list(found.values())[:count]


def best_times(**runs):
    """Rounds are interleaved, so that a busy moment hits all alike. The first is a warm-up."""
    times = {name: [] for name in runs}
    for _ in range(1 + ROUNDS):
        for name, run in runs.items():
            started = time.perf_counter()
            run()
            if torch.cuda.is_available():
                torch.cuda.synchronize()
            times[name].append(time.perf_counter() - started)
    return {name: min(some[1:]) for name, some in times.items()}


def bare_pass(encoder, texts, budget):
    """The encoder alone, on batches that are already tokenized, sorted, padded and on the device."""
    rows = encoder.tokenizer(texts, truncation=True, max_length=512)["input_ids"]
    batches = [
        encoder.tokenizer.pad(
            {"input_ids": [rows[n] for n in batch]},
            padding="max_length",
            max_length=padded(len(rows[batch[-1]])),
            return_tensors="pt",
        ).to(encoder.device.where)
        for batch in by_length([len(row) for row in rows], budget)
    ]

    @torch.inference_mode()
    def run():
        for batch in batches:
            encoder.model(**batch)

    return run


def text_to_file(bench, texts, model, types, arguments=False):
    path = bench.work / f"speed-{len(texts)}.jsonl"
    documents = (texts[at : at + SENTENCES_A_DOCUMENT] for at in range(0, len(texts), SENTENCES_A_DOCUMENT))
    path.write_text("".join(json.dumps({"text": "\n\n".join(some), "date": "1987-03-02"}) + "\n" for some in documents))
    extractor = Extractor("base", "speed", types, partial(model.detect, types=types), model if arguments else None)
    return partial(extract_corpus, Job(corpus=Corpus(path), out=bench.work / "speed.jsonl"), extractor)


def geneva_types(bench, count):
    types = event_types(read_split(bench.data / "geneva", "train").sentences)
    return [EventType(t.name) for t in random.Random(0).sample(types, count)]


def m2e2_types(bench):
    return [EventType(t.name) for t in read_types(bench.data / "m2e2-articles" / "types.toml")]


def extraction(bench):
    started = time.perf_counter()
    device = pick_device()
    base = load_base(device)
    start_up = time.perf_counter() - started
    texts = sentences(bench, 3000 if device.is_cpu else 40_000)
    encoder, few = base.triggers.encoder, texts[: len(texts) // 10]
    in_float32 = Encoder.load(base.manifest.encoder)
    in_float32.place(Device(device.where))
    tried = {f"{n}": (encoder, int(device.batch_tokens * n)) for n in (0.5, 1, 2)}
    tried["float32"] = in_float32, device.batch_tokens
    trial = best_times(**{name: bare_pass(model, few, budget) for name, (model, budget) in tried.items()})
    fastest, budget = tried[min(trial, key=trial.get)]
    times = best_times(
        bare=bare_pass(fastest, texts, budget),
        five=text_to_file(bench, texts, base, geneva_types(bench, 5)),
        many=text_to_file(bench, texts, base, geneva_types(bench, 67)),
        arguments=text_to_file(bench, texts, base, m2e2_types(bench), arguments=True),
    )
    rows = [
        ("the bare encoder", "bare", "bare"),
        ("triggers, 5 types, against bare", "five", "bare"),
        ("triggers, 67 types, against bare", "many", "bare"),
        ("67 types against 5", "many", "five"),
        ("with arguments, M2E2's types, against bare", "arguments", "bare"),
    ]
    table(
        f"Extraction of {len(texts):,} sentences on {device}; loading the base model takes {start_up:.1f} s",
        ["run", "sentences a second", "ratio of times"],
        [(name, round(len(texts) / times[a]), f"{times[a] / times[b]:.2f}") for name, a, b in rows],
    )


def against_paper(bench, encoder=None):
    """Weights do not change the time, so both models are untrained."""
    device, types, encoder = pick_device(), geneva_types(bench, 33), encoder or bench.encoder
    words = [tokenize(text).words for text in sentences(bench, 100 if device.is_cpu else 1000)]
    fast = FastTriggers(Encoder.load(encoder), Design()).place(device)
    paper = PaperTriggers(Encoder.load(encoder), Design(arch=Arch.PAPER)).place(device)
    times = best_times(fast=partial(fast.score, words, types), paper=partial(paper.score, words, types))
    rates = [len(words) / seconds for seconds in times.values()]
    table("33 types", ["fast, sentences a second", "paper", "times faster"], [(*rates, rates[0] / rates[1])])


def training(bench, encoder=None):
    device, options = pick_device(), TrainOptions(out=bench.work, epochs=1)
    material = from_data(bench.data / "m2e2", options)
    model = FastTriggers(Encoder.load(encoder or bench.encoder), Design()).place(device)
    stage = trigger_stage(model, material.triggers, material.types, options)
    stage = replace(stage, steps=stage.steps[:50])
    batches = [model.encoder.pack([example.words for example in step.examples]) for step in stage.steps]
    plain = transformers.AutoModel.from_config(model.encoder.model.config).to(device.where, device.dtype).train()
    plain.get_input_embeddings().requires_grad_(False)
    own = deepcopy(model.encoder).train()

    def bare(network):
        for batch in batches:
            network.zero_grad()
            network(input_ids=batch.ids, attention_mask=batch.mask).last_hidden_state.float().sum().backward()

    times = best_times(
        step=partial(Trainer(device).fit, stage), plain=partial(bare, plain), own=partial(bare, own.model)
    )
    header = ["milliseconds a step", "against the stock encoder", "against it with qae's cheaper dropout"]
    ratios = [f"{times['step'] / times[name]:.2f}" for name in ("plain", "own")]
    table(f"A training step on {device}", header, [(1000 * times["step"] / len(batches), *ratios)])


def shortcuts(bench):
    """What int8 and the screen gain on Reuters, and the right triggers that they lose on dev.

    The screen's time leaves out scoring each distinct word, which a large corpus pays for once.
    """
    device, names = pick_device("cpu"), m2e2_types(bench)
    base, quantised = load_base(device, arguments=False), load_base(CPU, arguments=False)
    with warnings.catch_warnings(action="ignore"):
        torch.ao.quantization.quantize_dynamic(quantised.triggers.encoder.model, {torch.nn.Linear}, inplace=True)
    curation = Workbench.open(simulated(bench, "casie", 50, 0)).state
    trained = load_model(model_of(bench, "m2e2"), device)
    words = [tokenize(text).words for text in sentences(bench, 300)]

    def row(name, data, usual, shortcut):
        times = best_times(usual=partial(usual, words), shortcut=partial(shortcut, words))
        gold = [s for s in read_split(bench.data / data, "dev").sentences if s.events]
        before, after = (total("TC-overlap", gold, d([s.words for s in gold])).correct for d in (usual, shortcut))
        return name, times["usual"] / times["shortcut"], f"{before - after} of {before}"

    def screen(name, data, *made_from):
        usual = detector(*made_from)
        return row(f"--screen, {name}", data, usual, screened(usual, detector(*made_from, FLOOR), made_from[2]))

    rows = [
        row("int8, base", "m2e2", *(partial(one.detect, types=names) for one in (base, quantised))),
        screen("base", "m2e2", Method.BASE, base, names, curation),
        screen("live", "casie", Method.LIVE, base, curation.definitions, curation),
        screen("trained", "m2e2", Method.TRAINED, trained, trained.manifest.types, curation),
    ]
    table("Shortcuts on a CPU", ["run", "times as fast", "right triggers lost"], rows)


def gpu(bench):
    """An untrained encoder of bert-large's size, which needs no download."""
    if not torch.cuda.is_available():
        print("There is no GPU, so nothing was measured.")
        return
    from tokenizers.implementations import BertWordPieceTokenizer

    device, texts, folder = pick_device(), sentences(bench, 40_000), bench.work / "large"
    pieces = BertWordPieceTokenizer()
    pieces.train_from_iterator(texts, vocab_size=20_000, show_progress=False)
    specials = {f"{name}_token": f"[{name.upper()}]" for name in ("unk", "pad", "cls", "sep")}
    transformers.PreTrainedTokenizerFast(tokenizer_object=pieces._tokenizer, **specials).save_pretrained(folder)
    shape = {"hidden_size": 1024, "num_hidden_layers": 24, "num_attention_heads": 16, "intermediate_size": 4096}
    transformers.BertModel(transformers.BertConfig(**shape)).save_pretrained(folder)
    manifest = Manifest(encoder=str(folder), trigger_threshold=0.999)
    model = EventModel(manifest, FastTriggers(Encoder.load(folder), Design())).place(device)
    times = best_times(
        bare=bare_pass(model.triggers.encoder, texts, device.batch_tokens),
        triggers=text_to_file(bench, texts, model, geneva_types(bench, 67)),
    )
    row = round(len(texts) / times["triggers"]), f"{times['triggers'] / times['bare']:.2f}"
    table(f"67 types on {torch.cuda.get_device_name()}", ["sentences a second", "against bare"], [row])
    against_paper(bench, folder)
    training(bench, folder)


if __name__ == "__main__":
    main(__doc__, extraction, against_paper, training, shortcuts, optional=[gpu])
