"""An encoder's vectors for chosen words, for models that learn on top of it without changing it."""

from collections.abc import Sequence

import torch
from torch import Tensor

from qae.models.batching import in_batches, windows
from qae.models.encoder import Encoder
from qae.records import Words

_MIXED_LAYERS = 4


def word_features(
    encoder: Encoder, sentences: Sequence[Words], chosen: Sequence[Sequence[int]]
) -> tuple[Tensor, Tensor]:
    """The last layer, and the mean of the last four, each [chosen words of all sentences, size]."""
    parts = [
        (sentences[n][slice(*seen)], wanted, sum(pieces[slice(*seen)]) + 2)
        for n, pieces in enumerate(encoder.lengths(sentences))
        for seen, core in windows(pieces, encoder.max_pieces - 2)
        if (wanted := [at - seen.start for at in chosen[n] if core.start <= at < core.end])
    ]

    def run(batch: list[tuple[Words, list[int], int]]) -> Sequence[Tensor]:
        packed = encoder.pack([words for words, _, _ in batch])
        rows = encoder.tensor([row for row, (_, wanted, _) in enumerate(batch) for _ in wanted])
        first = packed.segments[0].first[rows, encoder.tensor([at for _, wanted, _ in batch for at in wanted])]
        layers = torch.stack([layer[rows, first] for layer in encoder(packed, layers=True).layers[-_MIXED_LAYERS:]])
        return torch.split(torch.stack([layers[-1], layers.mean(0)], dim=1), [len(wanted) for _, wanted, _ in batch])

    found = in_batches(run, parts, [length for *_, length in parts], encoder.device.batch_tokens)
    both = torch.cat(found) if found else torch.zeros(0, 2, encoder.size, device=encoder.device.where)
    return both[:, 0].float(), both[:, 1].float()
