"""The trigger CNN of Chan et al., over an encoder's input embeddings as static word vectors."""

from torch import Tensor

from qae.models.convolution import AnchoredCnn
from qae.models.encoder import Encoder
from qae.models.options import Design
from qae.models.triggers.common import TriggerBatch, TriggerModel


class CnnTriggers(TriggerModel):
    multiclass = True

    def __init__(self, encoder: Encoder, design: Design) -> None:
        super().__init__(encoder.requires_grad_(False), design)
        self.network = AnchoredCnn(encoder.size, anchors=1, classes=1 + len(design.types))

    def logits(self, batch: TriggerBatch) -> Tensor:
        packed = self.encoder.pack([example.words for example in batch.examples])
        mask = packed.segments[0].mask
        rows, candidates = mask.nonzero(as_tuple=True)
        found = self.network(self.encoder.static_vectors(packed), mask, rows, [candidates])
        logits = found.new_zeros(*mask.shape, found.shape[1]).index_put((rows, candidates), found)
        return self.class_logits(logits, batch)
