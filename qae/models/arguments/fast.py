"""The default argument model: one encoding for each trigger, in which every span meets every role's query."""

from collections.abc import Sequence
from typing import Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from qae.models.arguments.common import ArgumentExample, ArgumentModel, allowed_spans, best_spans
from qae.models.encoder import Encoder, averaging, gather
from qae.models.options import Design
from qae.records import Argument, label_words, type_words

_MAX_DISTANCE = 24
_MAX_WIDTH = 16
_MATCH_SIZE = 128
_PAIR_SIZE = 48


class FastArguments(ArgumentModel):
    """score(role, i, j) = start(role, i) + end(role, j) + pair(i, j). It needs no entities.

    Each piece's distance from the trigger is added to its input embedding, which marks the trigger.
    """

    def __init__(self, encoder: Encoder, design: Design) -> None:
        super().__init__(encoder, design)
        self.distance = nn.Embedding(2 * _MAX_DISTANCE + 1, encoder.size)
        nn.init.zeros_(self.distance.weight)
        nn.init.normal_(self.distance.weight[_MAX_DISTANCE], std=0.04)
        self.word_keys = nn.Linear(encoder.size, 2 * _MATCH_SIZE)
        self.role_keys = nn.Linear(encoder.size, 2 * _MATCH_SIZE)
        self.trigger_keys = nn.Linear(encoder.size, 2 * _MATCH_SIZE, bias=False)
        self.pair_keys = nn.Linear(encoder.size, 2 * _PAIR_SIZE)
        self.width = nn.Parameter(-2 - 1.5 * torch.arange(1.0, _MAX_WIDTH + 1).log())
        self._roles: dict[str, Tensor] = {}

    def train(self, mode: bool = True) -> Self:
        self._roles = {}
        return super().train(mode)

    def query_length(self, example: ArgumentExample) -> int:
        return 3 + len(self.encoder.pieces([[type_words(example.type)]])[0][0])

    def _role_vectors(self, examples: Sequence[ArgumentExample]) -> Tensor:
        """[batch, roles, size]. Outside training each role is encoded once."""
        known = {} if self.training else self._roles
        if new := sorted({role for example in examples for role in example.roles} - known.keys()):
            pooled = self.encoder.pooled([tuple(label_words(role).split()) for role in new])
            known.update(zip(new, functional.layer_norm(pooled, pooled.shape[1:]), strict=True))
        rows = [torch.stack([known[role] for role in example.roles]) for example in examples]
        return nn.utils.rnn.pad_sequence(rows, batch_first=True)

    def logits(self, examples: Sequence[ArgumentExample]) -> Tensor:
        """[batch, roles, first word, last word]; very negative where there is no such span."""
        packed = self.encoder.pack([e.words for e in examples], [[type_words(e.type)] for e in examples])
        sentence = packed.segments[0]
        first, last, _ = self.padded_spans([[example.trigger] for example in examples])
        at = torch.arange(packed.ids.shape[1], device=first.device)
        before = (at - sentence.first.gather(1, first)).clamp(-_MAX_DISTANCE, 0)
        after = (at - sentence.last.gather(1, last)).clamp(0, _MAX_DISTANCE)
        in_sentence = (at < sentence.separator[:, None])[..., None]
        states = self.encoder(packed, self.distance(before + after + _MAX_DISTANCE) * in_sentence).states
        words = functional.layer_norm(gather(states, sentence.first), states.shape[2:])
        trigger = averaging(first, last, words.shape[1]) @ words

        queries = (self.role_keys(self._role_vectors(examples)) + self.trigger_keys(trigger)).chunk(2, dim=-1)
        keys = self.word_keys(words).chunk(2, dim=-1)
        start, end = (q @ k.transpose(1, 2) / _MATCH_SIZE**0.5 for q, k in zip(queries, keys, strict=True))
        opening, closing = self.pair_keys(words).chunk(2, dim=-1)
        at = at[: words.shape[1]]
        pair = (
            opening @ closing.transpose(1, 2) / _PAIR_SIZE**0.5
            + self.width[(at - at[:, None]).clamp(0, _MAX_WIDTH - 1)]
        )
        pair = pair.masked_fill(~allowed_spans(examples, sentence.mask), -1e4)
        logits: Tensor = start[..., None] + end[:, :, None] + pair[:, None]
        return logits

    def forward(self, examples: Sequence[ArgumentExample]) -> Tensor:
        """For each role, gold spans must outscore zero, and zero all other spans (Su et al.'s ZLPR loss)."""
        logits = self.logits(examples)
        gold = torch.zeros_like(logits, dtype=torch.bool)
        for row, example in zip(gold, examples, strict=True):
            for argument in example.arguments:
                if argument.role in example.roles:
                    row[example.roles.index(argument.role), argument.span.start, argument.span.end - 1] = True
        gold, logits = (gold & (logits > -5e3)).flatten(2), logits.flatten(2)
        wrong = functional.softplus(logits.masked_fill(gold, -1e4).logsumexp(-1))
        missed = functional.softplus((-logits).masked_fill(~gold, -1e4).logsumexp(-1))
        counts = self.encoder.tensor([len(example.roles) for example in examples])
        asked = torch.arange(logits.shape[1], device=logits.device) < counts[:, None]
        return ((wrong + missed) * asked).sum()

    def score_batch(self, examples: list[ArgumentExample]) -> list[list[Argument]]:
        return best_spans(examples, self.logits(examples).sigmoid())
