"""The BERT-CRF entity tagger that gives the papers' argument models their candidates."""

from collections.abc import Sequence

from torch import Tensor, nn
from torchcrf import CRF

from qae.models.batching import in_batches, windows
from qae.models.encoder import Encoder, gather
from qae.models.options import Design
from qae.models.part import Part
from qae.records import Entity, Sentence, Span, Words


class EntityTagger(Part):
    """Tag 0 is outside; 2t + 1 begins an entity of type t, and 2t + 2 continues it."""

    def __init__(self, encoder: Encoder, design: Design) -> None:
        super().__init__(encoder, design)
        tags = 1 + 2 * len(design.entity_types)
        self.output = nn.Linear(encoder.size, tags)
        self.crf = CRF(tags, batch_first=True)

    def _emissions(self, sentences: Sequence[Words]) -> tuple[Tensor, Tensor]:
        packed = self.encoder.pack(sentences)
        return self.output(gather(self.encoder(packed).states, packed.segments[0].first)), packed.segments[0].mask

    def windowed(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        return [
            Sentence(
                s.id,
                s.doc_id,
                s.words[slice(*seen)],
                entities=tuple(Entity(e.type, e.span.shifted(-seen.start)) for e in s.entities if e.span.within(seen)),
            )
            for s, pieces in zip(sentences, self.encoder.lengths(s.words for s in sentences), strict=True)
            if pieces
            for seen, _ in windows(pieces, self.encoder.max_pieces - 2)
        ]

    def forward(self, sentences: Sequence[Sentence]) -> Tensor:
        emissions, mask = self._emissions([sentence.words for sentence in sentences])
        tags = [[0] * mask.shape[1] for _ in sentences]
        for row, sentence in zip(tags, sentences, strict=True):
            # Tags cannot nest, so of overlapping entities the longest is taught.
            for entity in sorted(sentence.entities, key=lambda e: -e.span.width):
                if not any(row[slice(*entity.span)]):
                    begin = 1 + 2 * self.design.entity_types.index(entity.type)
                    row[slice(*entity.span)] = [begin] + [begin + 1] * (entity.span.width - 1)
        loss: Tensor = -self.crf(emissions, self.encoder.tensor(tags), mask, reduction="sum")
        return loss

    def tag(self, sentences: Sequence[Words]) -> list[tuple[Entity, ...]]:
        lengths = self.encoder.lengths(sentences)
        budget = self.encoder.max_pieces - 2
        places = [(n, window) for n, pieces in enumerate(lengths) if pieces for window in windows(pieces, budget)]
        decoded = in_batches(
            lambda batch: self.crf.decode(*self._emissions(batch)),
            [sentences[n][slice(*window.seen)] for n, window in places],
            [sum(lengths[n][slice(*window.seen)]) + 2 for n, window in places],
            self.encoder.device.batch_tokens,
        )
        tags: list[list[int]] = [[] for _ in sentences]
        for (n, (seen, core)), part in zip(places, decoded, strict=True):
            tags[n] += part[slice(*core.shifted(-seen.start))]
        return [self._entities(row) for row in tags]

    def _entities(self, tags: list[int]) -> tuple[Entity, ...]:
        found: list[Entity] = []
        for at, tag in enumerate(tags):
            if tag:
                kind = self.design.entity_types[(tag - 1) // 2]
                continues = tag % 2 == 0 and found and found[-1].type == kind and found[-1].span.end == at
                found.append(Entity(kind, Span(found.pop().span.start if continues else at, at + 1)))
        return tuple(found)
