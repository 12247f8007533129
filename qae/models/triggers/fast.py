"""The default trigger model: a sentence is encoded once and matched with every type's query."""

from collections.abc import Sequence
from typing import Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from qae.models.encoder import Encoder, gather
from qae.models.options import Design
from qae.models.triggers.common import TriggerBatch, TriggerModel, WordScores
from qae.records import Words

# A trigger reaches at most this many words to either side of any of its words.
_REACH = 6
_POINTER_SIZE = 32


class FastTriggers(TriggerModel):
    """logit(type, word) = scale * cos(word, query) + bias(word). Pointers then give a trigger's extent.

    Untrained, the bias is constant and triggers are single words: a plain similarity search.
    """

    def __init__(self, encoder: Encoder, design: Design) -> None:
        super().__init__(encoder, design)
        self.log_scale = nn.Parameter(torch.tensor(16.0).log())
        self.bias = nn.Linear(encoder.size, 1)
        self.query_shift = nn.Linear(encoder.size, encoder.size, bias=False)
        self.pointers = nn.Linear(encoder.size, 4 * _POINTER_SIZE)
        self.reach_prior = nn.Parameter(-4.0 * torch.arange(_REACH + 1).clamp(max=1).repeat(2, 1))
        nn.init.zeros_(self.query_shift.weight)
        nn.init.zeros_(self.bias.weight)
        nn.init.constant_(self.bias.bias, -9.0)
        self._cached: tuple[tuple[Words, ...], Tensor] | None = None

    def train(self, mode: bool = True) -> Self:
        self._cached = None
        return super().train(mode)

    def query_vectors(self, queries: Sequence[Words]) -> Tensor:
        """[queries, size], of unit length. Outside training they are encoded once."""
        if self.training or self._cached is None or self._cached[0] != tuple(queries):
            pooled = functional.normalize(self.encoder.pooled(queries), dim=-1)
            self._cached = (tuple(queries), functional.normalize(pooled + 0.2 * self.query_shift(pooled), dim=-1))
        return self._cached[1]

    def match(self, words: Tensor, queries: Tensor) -> Tensor:
        """[..., words, size] and [queries, size] to [..., words, queries]."""
        logits: Tensor = self.log_scale.exp() * functional.normalize(words, dim=-1) @ queries.T + self.bias(words)
        return logits

    def reaches(self, words: Tensor, mask: Tensor) -> Tensor:
        """[batch, words, left and right, distance]: log-probabilities of where a word's trigger ends."""
        at = torch.arange(words.shape[1], device=words.device)
        steps = torch.arange(_REACH + 1, device=words.device)
        vectors = self.pointers(words).chunk(4, dim=-1)
        sides = []
        for side, sign in enumerate((-1, 1)):
            ends = at[:, None] + sign * steps
            clamped = ends.clamp(0, len(at) - 1)
            pairs = vectors[2 * side] @ vectors[2 * side + 1].transpose(1, 2) / _POINTER_SIZE**0.5
            logits = pairs[:, at[:, None], clamped] + self.reach_prior[side]
            sides.append(logits.masked_fill((ends != clamped) | ~mask[:, clamped], -1e4).log_softmax(-1))
        return torch.stack(sides, dim=2)

    def _read(self, batch: TriggerBatch) -> tuple[Tensor, Tensor]:
        queries = self.query_vectors(list(batch.queries.values()))
        packed = self.encoder.pack([example.words for example in batch.examples])
        words = gather(self.encoder(packed).states, packed.segments[0].first)
        return self.match(words, queries).transpose(1, 2), self.reaches(words, packed.segments[0].mask)

    def forward(self, batch: TriggerBatch) -> Tensor:
        logits, reaches = self._read(batch)
        ends = [
            (n, at, side, min(distance, _REACH), label.target * label.weight / label.span.width)
            for n, example in enumerate(batch.examples)
            for label in example.labels
            for at in range(*label.span)
            for side, distance in enumerate((at - label.span.start, label.span.end - 1 - at))
        ]
        loss = self.word_loss(logits, batch)
        if ends:
            *where, weights = map(self.encoder.tensor, zip(*ends, strict=True))
            loss = loss - (reaches[tuple(where)] * weights).sum()
        return loss

    def score_batch(self, batch: TriggerBatch) -> list[WordScores]:
        logits, reaches = self._read(batch)
        best = reaches.max(-1)
        extents = torch.cat([best.indices.float(), best.values.sum(-1, keepdim=True).exp()], dim=-1)
        return [WordScores(*row) for row in zip(logits.sigmoid().cpu().numpy(), extents.cpu().numpy(), strict=True)]
