"""Trigger detection as in Query and Extract, section 2.1."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from qae.models.encoder import Encoder, gather
from qae.models.options import Ablation, Design
from qae.models.triggers.common import TriggerBatch, TriggerModel
from qae.text import pos


def type_attention(words: Tensor, query: Tensor, query_mask: Tensor) -> Tensor:
    """A^T_i = sum_j cos(w_i, T_j) T_j / |T|, for [batch, words, size] and [batch, query words, size]."""
    alpha = functional.normalize(words, dim=-1) @ functional.normalize(query, dim=-1).transpose(1, 2)
    return (alpha * query_mask[:, None]) @ query / query_mask.sum(1)[:, None, None]


def in_context_attention(words: Tensor, attention: Tensor, first: Tensor, mask: Tensor) -> Tensor:
    """A^W_i = sum_j rho(w_i, w_j) w_j, with rho cut to the sentence's words and renormalised."""
    rho = gather(gather(attention, first).transpose(1, 2), first).transpose(1, 2) * mask[:, None]
    return rho / rho.sum(-1, keepdim=True).clamp(min=1e-9) @ words


class PaperTriggers(TriggerModel):
    """[CLS] [EVENT] [SEP] sentence [SEP] type and prototypes [SEP], then y = U_o [w; A^W; A^T; P]."""

    pairwise = True

    def __init__(self, encoder: Encoder, design: Design) -> None:
        super().__init__(encoder, design)
        encoder.needs_attention = Ablation.IN_CONTEXT_ATTENTION not in design.without
        self.uses_type_attention = Ablation.EVENT_TYPE_ATTENTION not in design.without
        # [EVENT] is a symbol of its own: the word "event" plus this vector, so any vocabulary serves.
        self.event_symbol = nn.Parameter(torch.randn(encoder.size) * 0.02)
        self.dropout = nn.Dropout(0.1)
        parts = 1 + encoder.needs_attention + self.uses_type_attention
        self.output = nn.Linear(parts * encoder.size + len(pos.TAGS), 1)
        nn.init.constant_(self.output.bias, -4.0)

    def logits(self, batch: TriggerBatch) -> Tensor:
        sentences = [example.words for example in batch.examples]
        queries = [self.encoder.clipped(batch.queries[example.types[0]]) for example in batch.examples]
        packed = self.encoder.pack([("event",)] * len(sentences), sentences, queries)
        _, sentence, query = packed.segments
        is_symbol = torch.arange(packed.ids.shape[1], device=packed.ids.device) == 1
        encoded = self.encoder(packed, is_symbol[:, None] * self.event_symbol)
        w = gather(encoded.states, sentence.first)
        features = [w]
        if encoded.attention is not None:
            features.append(in_context_attention(w, encoded.attention, sentence.first, sentence.mask))
        if self.uses_type_attention:
            features.append(type_attention(w, gather(encoded.states, query.first), query.mask))
        tags = [[*map(pos.TAGS.index, pos.tag(words)), *[0] * (w.shape[1] - len(words))] for words in sentences]
        p = functional.one_hot(self.encoder.tensor(tags), len(pos.TAGS))
        logits: Tensor = self.output(torch.cat([self.dropout(torch.cat(features, dim=-1)), p], dim=-1))
        return logits.transpose(1, 2)
