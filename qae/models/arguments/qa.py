"""The argument half of BERT_QA_Arg (Du and Cardie, 2020): one question, and one encoding, for each role."""

from collections.abc import Sequence
from dataclasses import replace

import torch
from torch import Tensor, nn

from qae.models.arguments.common import ArgumentExample, ArgumentModel, allowed_spans, best_spans
from qae.models.encoder import Encoder, gather
from qae.models.options import Design
from qae.records import Argument, Words, label_words

_QUESTION_WORDS = {"place": "where", "time": "when", "origin": "where", "destination": "where"}
_QUESTION_PIECES = 32


def one_role_each(examples: Sequence[ArgumentExample]) -> list[ArgumentExample]:
    return [replace(example, roles=(role,)) for example in examples for role in example.roles]


class QaArguments(ArgumentModel):
    """Asks "what is the <role> in <trigger>?" and points at a start and an end. [CLS] is no answer."""

    def __init__(self, encoder: Encoder, design: Design) -> None:
        super().__init__(encoder, design)
        self.output = nn.Linear(encoder.size, 2)

    def _question(self, example: ArgumentExample) -> Words:
        role = label_words(example.roles[0])
        asked = (_QUESTION_WORDS.get(role, "what"), "is", "the", *role.split(), "in")
        return self.encoder.clipped((*asked, *example.words[slice(*example.trigger)], "?"), _QUESTION_PIECES)

    def query_length(self, example: ArgumentExample) -> int:
        return 3 + _QUESTION_PIECES

    def cost(self, example: ArgumentExample) -> int:
        return 3 + sum(map(sum, self.encoder.lengths([example.words, self._question(example)])))

    def _pointers(self, examples: Sequence[ArgumentExample]) -> tuple[Tensor, Tensor]:
        """Log-probabilities [batch, no answer and then the words, start and end], and the words' mask."""
        packed = self.encoder.pack([*map(self._question, examples)], [e.words for e in examples])
        sentence = packed.segments[1]
        logits = self.output(gather(self.encoder(packed).states, nn.functional.pad(sentence.first, (1, 0))))
        padding = nn.functional.pad(~sentence.mask, (1, 0))
        return logits.masked_fill(padding[..., None], -1e4).log_softmax(1), sentence.mask

    def forward(self, examples: Sequence[ArgumentExample]) -> Tensor:
        pointers, _ = self._pointers(examples)
        losses = []
        for row, example in zip(pointers, examples, strict=True):
            answers = [(a.span.start + 1, a.span.end) for a in example.arguments if a.role == example.roles[0]]
            losses += [-row[start, 0] - row[end, 1] for start, end in answers or [(0, 0)]]
        return torch.stack(losses).sum()

    def score(self, examples: Sequence[ArgumentExample]) -> list[list[Argument]]:
        answers = iter(super().score(one_role_each(examples)))
        return [[argument for _ in example.roles for argument in next(answers)] for example in examples]

    def score_batch(self, examples: list[ArgumentExample]) -> list[list[Argument]]:
        pointers, mask = self._pointers(examples)
        spans = pointers[:, 1:, None, 0] + pointers[:, None, 1:, 1]
        probabilities = (spans / 2).exp() * allowed_spans(examples, mask)
        return best_spans(examples, probabilities[:, None])
