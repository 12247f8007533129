"""The network of Chan et al., section 3.1, which their trigger and argument models share."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

_WIDTHS = (2, 3, 4)
_FILTERS = 100
_POSITION_SIZE = 16
_MAX_DISTANCE = 30
_WINDOW = 3


class AnchoredCnn(nn.Module):
    """Classifies a sentence with one anchor (a candidate trigger) or two (and a candidate argument)."""

    def __init__(self, size: int, anchors: int, classes: int) -> None:
        super().__init__()
        self.positions = nn.ModuleList(nn.Embedding(2 * _MAX_DISTANCE + 1, _POSITION_SIZE) for _ in range(anchors))
        # A convolution over [WE; PE] is the sum of one over each. Kept apart, the costly one over the
        # words runs once a sentence, not once a candidate.
        self.over_words = nn.ModuleList(nn.Conv1d(size, _FILTERS, width) for width in _WIDTHS)
        self.over_positions = nn.ModuleList(
            nn.Conv1d(anchors * _POSITION_SIZE, _FILTERS, width, bias=False) for width in _WIDTHS
        )
        self.dropout = nn.Dropout(0.5)
        self.output = nn.Linear(len(_WIDTHS) * _FILTERS + anchors * (2 * _WINDOW + 1) * size, classes)

    def forward(self, vectors: Tensor, mask: Tensor, rows: Tensor, anchors: Sequence[Tensor]) -> Tensor:
        """[sentences, words, size] to [candidates, classes]. `rows` gives each candidate's sentence."""
        vectors = functional.normalize(vectors, dim=-1) * 3
        at = torch.arange(vectors.shape[1], device=vectors.device)
        distances = [(at - anchor[:, None]).clamp(-_MAX_DISTANCE, _MAX_DISTANCE) for anchor in anchors]
        embedded = [table(d + _MAX_DISTANCE) for table, d in zip(self.positions, distances, strict=True)]
        positions = (torch.cat(embedded, dim=-1) * mask[rows, :, None]).transpose(1, 2)
        features = []
        for width, words, places in zip(_WIDTHS, self.over_words, self.over_positions, strict=True):
            maps = words(functional.pad(vectors.transpose(1, 2), (0, width - 1)))[rows]
            maps = maps + places(functional.pad(positions, (0, width - 1)))
            features.append(maps.masked_fill(~mask[rows, None], -1e4).max(-1).values.tanh())
        padded = functional.pad(vectors, (0, 0, _WINDOW, _WINDOW))
        steps = torch.arange(2 * _WINDOW + 1, device=vectors.device)
        features += [padded[rows[:, None], anchor[:, None] + steps].flatten(1) for anchor in anchors]
        logits: Tensor = self.output(self.dropout(torch.cat(features, dim=-1)))
        return logits
