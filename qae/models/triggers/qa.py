"""The trigger half of BERT_QA_Arg (Du and Cardie, 2020), the baseline in Query and Extract."""

from torch import Tensor, nn

from qae.models.encoder import Encoder, gather
from qae.models.options import Design
from qae.models.triggers.common import TriggerBatch, TriggerModel


class QaTriggers(TriggerModel):
    """Multi-class: the question is "verb". Binary: it is the type, and each word is a yes or a no."""

    def __init__(self, encoder: Encoder, design: Design) -> None:
        super().__init__(encoder, design)
        self.pairwise, self.multiclass = design.qa_binary, not design.qa_binary
        self.output = nn.Linear(encoder.size, 1 if self.pairwise else 1 + len(design.types))
        nn.init.constant_(self.output.bias[:1], -4.0 if self.pairwise else 6.0)

    def logits(self, batch: TriggerBatch) -> Tensor:
        questions = [
            self.encoder.clipped(batch.queries[example.types[0]]) if self.pairwise else ("verb",)
            for example in batch.examples
        ]
        packed = self.encoder.pack(questions, [example.words for example in batch.examples])
        logits: Tensor = self.output(gather(self.encoder(packed).states, packed.segments[1].first))
        return logits.transpose(1, 2) if self.pairwise else self.class_logits(logits, batch)
