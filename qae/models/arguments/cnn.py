"""The argument CNN of Chan et al.: a softmax over roles and None for each (trigger, candidate) pair."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from qae.models.arguments.common import ArgumentExample, ArgumentModel, candidate_arguments
from qae.models.convolution import AnchoredCnn
from qae.models.encoder import Encoder
from qae.models.options import Design
from qae.records import Argument


class CnnArguments(ArgumentModel):
    uses_entities = True

    def __init__(self, encoder: Encoder, design: Design) -> None:
        super().__init__(encoder.requires_grad_(False), design)
        self.positive_weight = 1.0
        self.network = AnchoredCnn(encoder.size, anchors=2, classes=1 + len(design.roles))

    def logits(self, examples: Sequence[ArgumentExample]) -> list[Tensor]:
        """For each example, [candidates, its roles and then None]. A span stands at its last word."""
        packed = self.encoder.pack([example.words for example in examples])
        pairs = [(n, e.trigger.end - 1, span.end - 1) for n, e in enumerate(examples) for span in e.candidates]
        rows, *anchors = self.encoder.tensor(pairs).T
        found = self.network(self.encoder.static_vectors(packed), packed.segments[0].mask, rows, anchors)
        # The added column stands for any role that the model was not trained on.
        found = functional.pad(found, (0, 1), value=-1e4)
        columns = {role: column for column, role in enumerate(self.design.roles, start=1)}
        return [
            part[:, [*(columns.get(role, -1) for role in example.roles), 0]]
            for example, part in zip(examples, found.split([len(e.candidates) for e in examples]), strict=True)
        ]

    def forward(self, examples: Sequence[ArgumentExample]) -> Tensor:
        losses = []
        for example, logits in zip(examples, self.logits(examples), strict=True):
            target = torch.zeros_like(logits)
            for candidate, role in example.role_targets():
                target[candidate, role] = self.positive_weight
            target[:, -1] = target.sum(-1) == 0
            losses.append(-(target * logits.log_softmax(-1)).sum())
        return torch.stack(losses).sum()

    def score_batch(self, examples: list[ArgumentExample]) -> list[list[Argument]]:
        return [candidate_arguments(e, row.softmax(-1)) for e, row in zip(examples, self.logits(examples), strict=True)]
