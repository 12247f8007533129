from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from torch.nn.functional import cosine_similarity

from qae.errors import QaeError
from qae.models.arguments import paper as arguments
from qae.models.arguments.common import ArgumentExample
from qae.models.batching import in_batches
from qae.models.device import CPU, pick_device
from qae.models.encoder import Encoder
from qae.models.entities import EntityTagger
from qae.models.manifest import Manifest
from qae.models.model import ARCHITECTURES, EventModel, load_model
from qae.models.options import Ablation, Arch, Design
from qae.models.triggers import paper as triggers
from qae.models.triggers.common import WordScores, decode
from qae.records import EventType, Span

TYPES = [EventType("Attack", keywords=("blast",)), EventType("Arrest")]
DESIGN = Design(types=("Attack", "Arrest"), roles=("Actor", "Place", "Time"), entity_types=("PER",))
SENTENCES = [
    tuple(text.split())
    for text in ("Police arrested two men near the harbour on Tuesday and a blast hit the market .", "Officers left .")
]
MASK = torch.tensor([[True] * 5, [True] * 3 + [False] * 2])


def build(encoder, arch, **design):
    torch.manual_seed(0)
    design = replace(DESIGN, arch=arch, **design)
    parts = [kind(Encoder.load(encoder), design) for kind in (*ARCHITECTURES[arch], EntityTagger)]
    return EventModel(Manifest(design=design, encoder=str(encoder)), *parts).place(CPU)


def argument_logits(model, examples):
    """The first example's scores, whatever their shape in this architecture."""
    with torch.no_grad():
        if model.design.arch == Arch.QA:
            return model._pointers(examples)[0][0, : len(examples[0].words) + 1]
        found = model.logits(examples)
    length = len(examples[0].words)
    if model.design.arch == Arch.FAST:
        return found[0, :, :length, :length]
    return found[0][0, :length] if model.design.arch == Arch.PAPER else found[0]


def vectors():
    torch.manual_seed(0)
    return torch.randn(2, 5, 8), torch.randn(2, 5, 8)


def real(row):
    return range(int(MASK[row].sum()))


def test_event_type_attention_against_loops():
    w, t = vectors()
    found = triggers.type_attention(w, t, MASK)
    for b in range(2):
        for i in range(5):
            expected = sum(cosine_similarity(w[b, i], t[b, j], dim=0) * t[b, j] for j in real(b)) / len(real(b))
            torch.testing.assert_close(found[b, i], expected)


def test_in_context_attention_against_loops():
    (w, _), attention = vectors(), torch.rand(2, 9, 9)
    first = torch.tensor([[1, 2, 4, 5, 7], [1, 3, 4, 0, 0]])
    found = triggers.in_context_attention(w, attention, first, MASK)
    for b in range(2):
        for i in real(b):
            rho = [attention[b, first[b, i], first[b, j]] for j in real(b)]
            torch.testing.assert_close(found[b, i], sum(rho[j] * w[b, j] for j in real(b)) / sum(rho))


def test_multiway_attention_against_loops():
    h, g = vectors()
    e2g, g2e = arguments.multiway_attention(h, g, MASK, MASK)
    for b in range(2):
        for i in real(b):
            torch.testing.assert_close(e2g[b, i], sum(h[b, i] @ g[b, j] / 8**0.5 * g[b, j] for j in real(b)))
            torch.testing.assert_close(g2e[b, i], sum(h[b, j] @ g[b, i] / 8**0.5 * h[b, j] for j in real(b)))


def test_self_attentions_against_loops():
    (h, g), rho = vectors(), torch.rand(2, 5, 5)
    e2e, g2g = arguments.entity_self_attention(h, rho, MASK), arguments.role_self_attention(g, MASK)
    for b in range(2):
        for i in real(b):
            mu = [rho[b, i, j].exp() for j in real(b)]
            torch.testing.assert_close(e2e[b, i], sum(mu[j] * h[b, j] for j in real(b)) / sum(mu))
            v = [(g[b, i] @ g[b, j] / 8**0.5).exp() for j in real(b)]
            torch.testing.assert_close(g2g[b, i], sum(v[j] * g[b, j] for j in real(b)) / sum(v))


@pytest.mark.parametrize(
    ("family", "arch"),
    [*(("bert", arch) for arch in Arch), *((f, a) for f in ("roberta", "modernbert") for a in (Arch.FAST, Arch.PAPER))],
)
def test_padding_and_order_change_nothing_and_a_saved_model_is_the_same(tiny_encoders, family, arch):
    model = build(tiny_encoders[family], arch)
    model.save(Path("m"))
    loaded = load_model(Path("m"), CPU)
    alone = model.triggers.score(SENTENCES[1:], TYPES)[0].probabilities
    for scores in (model.triggers.score(SENTENCES, TYPES)[1], loaded.triggers.score(SENTENCES[::-1], TYPES)[0]):
        np.testing.assert_allclose(scores.probabilities, alone, rtol=1e-3)
    short, long = (ArgumentExample(words, "Arrest", Span(1, 2), DESIGN.roles) for words in SENTENCES[::-1])
    expected = argument_logits(model.arguments, [short])
    torch.testing.assert_close(argument_logits(loaded.arguments, [short, long]), expected, atol=1e-4, rtol=1e-4)
    assert loaded.entities.tag(SENTENCES)[1] == model.entities.tag(SENTENCES[1:])[0]


@pytest.mark.parametrize("arch", Arch)
def test_moving_the_trigger_changes_the_arguments(tiny, arch):
    model = build(tiny, arch).arguments
    here, there = (ArgumentExample(SENTENCES[0], "Attack", Span(at, at + 1), DESIGN.roles) for at in (1, 11))
    assert not torch.allclose(argument_logits(model, [here]), argument_logits(model, [there]), atol=1e-5)


@pytest.mark.parametrize("part", [part for part in Ablation if part != Ablation.ENTITY_DETECTION])
def test_each_ablation_removes_weights_and_still_runs(tiny, part):
    def size(model):
        return sum(p.numel() for half in (model.triggers, model.arguments) for p in half.parameters())

    ablated = build(tiny, Arch.PAPER, without=(part,))
    assert size(ablated) < size(build(tiny, Arch.PAPER))
    events = ablated.detect(SENTENCES, TYPES, threshold=0)
    assert [len(some) for some in ablated.attach(SENTENCES, events, TYPES)] == [2, 2]


def test_binary_decoding_gives_phrases_and_several_types_on_a_word():
    scores = WordScores(np.array([[0.1, 0.9, 0.8, 0.1], [0.1, 0.7, 0.1, 0.6]], dtype=np.float32))
    found = {(e.type, e.trigger) for e in decode(scores, ["A", "B"], np.array([0.5, 0.5]))}
    assert found == {("A", Span(1, 3)), ("B", Span(1, 2)), ("B", Span(3, 4))}


def test_a_long_sentence_is_read_to_its_end(base):
    words = ("the", "weather", "was", "mild", ",") * 300 + ("and", "police", "arrested", "two", "men", "in", "Paris")
    (event,) = base.attach([words], base.detect([words], TYPES[1:]), TYPES)[0]
    assert words[event.trigger.start] == "arrested"
    assert ("Place", ("Paris",)) in {(a.role, words[slice(*a.span)]) for a in event.arguments}


def test_special_tokens_and_invisible_words_are_plain_words(base):
    encoder = base.triggers.encoder
    pieces = encoder.pieces([("[SEP]", "\u200b")])[0]
    assert all(pieces) and encoder.tokenizer.sep_token_id not in pieces[0]


def test_a_batch_that_does_not_fit_is_run_in_halves():
    def run(batch):
        if len(batch) > 2:
            raise torch.OutOfMemoryError
        return [2 * item for item in batch]

    assert in_batches(run, range(9), [1] * 9, 100) == list(range(0, 18, 2))


def test_an_encoder_with_no_tokenizer_is_refused(tiny):
    Path("bare").mkdir()
    for name in ("config.json", "model.safetensors"):
        Path("bare", name).write_bytes((tiny / name).read_bytes())
    with pytest.raises(QaeError, match="tokenizer"):
        Encoder.load("bare")


@pytest.mark.skipif(torch.cuda.is_available(), reason="the GPU works")
def test_a_gpu_that_torch_cannot_use_is_reported(tmp_path, monkeypatch):
    Path("nvidia-smi").write_text("#!/bin/sh\necho Driver/library version mismatch; exit 1\n")
    Path("nvidia-smi").chmod(0o700)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    assert "version mismatch" in pick_device().warning
    with pytest.raises(QaeError, match="version mismatch"):
        pick_device("cuda")
