"""Argument extraction as in Query and Extract, section 2.2."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from qae.models.arguments.common import ArgumentExample, ArgumentModel, candidate_arguments
from qae.models.encoder import Encoder, averaging
from qae.models.options import Ablation, Design
from qae.records import Argument, label_words


def multiway_attention(h: Tensor, g: Tensor, entity_mask: Tensor, role_mask: Tensor) -> tuple[Tensor, Tensor]:
    """S_ij = h_i . g_j / sqrt(d); A^e2g_i = sum_j S_ij g_j; A^g2e_j = sum_i S_ij h_i."""
    s = h @ g.transpose(1, 2) / g.shape[-1] ** 0.5 * (entity_mask[:, :, None] & role_mask[:, None])
    return s @ g, s.transpose(1, 2) @ h


def entity_self_attention(h: Tensor, rho: Tensor, entity_mask: Tensor) -> Tensor:
    """A^e2e_i = sum_j softmax(rho_i)_j h_j, where rho is the encoder's attention between entities."""
    return rho.masked_fill(~entity_mask[:, None], -1e4).softmax(-1) @ h


def role_self_attention(g: Tensor, role_mask: Tensor) -> Tensor:
    """A^g2g_j = sum_k softmax(g_j . g / sqrt(d))_k g_k."""
    v: Tensor = g @ g.transpose(1, 2) / g.shape[-1] ** 0.5
    return v.masked_fill(~role_mask[:, None], -1e4).softmax(-1) @ g


class PaperArguments(ArgumentModel):
    """[CLS] sentence [SEP] roles [SEP], where the last [SEP] is the role Other.

    z_ij = U_a [h_i; g_j; A^e2g_i; A^g2e_j; A^e2e_i; A^g2g_j]. As one matrix, U_a would give the sum of
    a term for the entity and a term for the role, and so rank the roles alike for every entity. It
    therefore has a hidden layer. The unnormalised sums A^e2g and A^g2e enter it layer-normalised.
    """

    uses_entities = True

    def __init__(self, encoder: Encoder, design: Design) -> None:
        super().__init__(encoder, design)
        encoder.needs_attention = Ablation.ENTITY_SELF_ATTENTION not in design.without
        self.multiway = Ablation.MULTIWAY_ATTENTION not in design.without
        self.role_attention = Ablation.ROLE_SELF_ATTENTION not in design.without
        size = encoder.size
        self.u_h = nn.Linear(3 * size, size)
        # U_a's first layer, in two blocks: the concatenation is never built for each pair.
        self.u_a_entity = nn.Linear((1 + self.multiway + encoder.needs_attention) * size, 256)
        self.u_a_role = nn.Linear((1 + self.multiway + self.role_attention) * size, 256, bias=False)
        self.u_a_output = nn.Linear(256, 1)
        nn.init.constant_(self.u_a_output.bias, -2.0)

    def query_length(self, example: ArgumentExample) -> int:
        return 3 + sum(self.encoder.lengths([[*map(label_words, example.roles)]])[0])

    def logits(self, examples: Sequence[ArgumentExample]) -> tuple[Tensor, Tensor]:
        """[batch, candidates, roles and then Other], and a mask of the same shape."""
        packed = self.encoder.pack([e.words for e in examples], [[*map(label_words, e.roles)] for e in examples])
        sentence, roles = packed.segments
        encoded = self.encoder(packed)
        states, length = encoded.states.float(), packed.ids.shape[1]

        def over(first: Tensor, last: Tensor) -> Tensor:
            return averaging(sentence.first.gather(1, first), sentence.last.gather(1, last), length)

        first, last, entity_mask = self.padded_spans([example.candidates for example in examples])
        over_entities = over(first, last)
        e = over_entities @ states
        r = over(*self.padded_spans([[example.trigger] for example in examples])[:2]) @ states
        h = self.u_h(torch.cat([e, r.expand_as(e), e * r], dim=-1))
        other = roles.separator[:, None]
        g = averaging(torch.cat([roles.first, other], 1), torch.cat([roles.last, other], 1), length) @ states
        role_mask = functional.pad(roles.mask, (0, 1), value=True)

        of_entity, of_role = [h], [g]
        if self.multiway:
            e2g, g2e = multiway_attention(h, g, entity_mask, role_mask)
            of_entity.append(functional.layer_norm(e2g, e2g.shape[2:]))
            of_role.append(functional.layer_norm(g2e, g2e.shape[2:]))
        if encoded.attention is not None:
            rho = over_entities @ encoded.attention @ over_entities.transpose(1, 2)
            of_entity.append(entity_self_attention(h, rho, entity_mask))
        if self.role_attention:
            of_role.append(role_self_attention(g, role_mask))
        hidden = self.u_a_entity(torch.cat(of_entity, -1))[:, :, None] + self.u_a_role(torch.cat(of_role, -1))[:, None]
        return self.u_a_output(hidden.relu()).squeeze(-1), entity_mask[:, :, None] & role_mask[:, None]

    def forward(self, examples: Sequence[ArgumentExample]) -> Tensor:
        logits, mask = self.logits(examples)
        target = torch.zeros_like(logits)
        for row, example in zip(target, examples, strict=True):
            for candidate, role in example.role_targets():
                row[candidate, role] = 1
        target[..., -1] = 1 - target.amax(-1)
        return functional.binary_cross_entropy_with_logits(logits, target, mask.float(), reduction="sum")

    def score_batch(self, examples: list[ArgumentExample]) -> list[list[Argument]]:
        probabilities = self.logits(examples)[0].sigmoid()
        # Other vetoes every role: the threshold that accepts a role also applies to "not Other".
        allowed = torch.minimum(probabilities[..., :-1], 1 - probabilities[..., -1:])
        return [candidate_arguments(example, row) for example, row in zip(examples, allowed, strict=True)]
