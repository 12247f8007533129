"""Examples, windowing and decoding, shared by all argument models."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from qae.models.batching import around, in_batches
from qae.models.part import Part
from qae.records import Argument, Span, Words

# Candidates under this score are not worth keeping for any threshold.
FLOOR = 0.02


@dataclass(frozen=True, slots=True)
class ArgumentExample:
    """One trigger and the roles asked of it. `entities` are the candidates, where there are any."""

    words: Words
    type: str
    trigger: Span
    roles: tuple[str, ...]
    arguments: tuple[Argument, ...] = ()
    entities: tuple[Span, ...] | None = None

    @property
    def candidates(self) -> tuple[Span, ...]:
        """The entities, or for a model that does without them, every word."""
        if self.entities is None:
            return tuple(Span(at, at + 1) for at in range(len(self.words)))
        return self.entities

    def role_targets(self) -> list[tuple[int, int]]:
        """The (candidate, role) pairs that are arguments."""
        return [
            (n, self.roles.index(argument.role))
            for argument in self.arguments
            if argument.role in self.roles
            for n, span in enumerate(self.candidates)
            if span == argument.span or (self.entities is None and span.within(argument.span))
        ]


class ArgumentModel(Part):
    uses_entities = False
    """Whether it classifies given candidates, not spans of its own choosing."""

    def query_length(self, example: ArgumentExample) -> int:
        """The pieces in one encoding that are not the sentence's."""
        return 2

    def cost(self, example: ArgumentExample) -> int:
        """The pieces encoded for an example."""
        return sum(self.encoder.lengths([example.words])[0]) + self.query_length(example)

    def score_batch(self, examples: list[ArgumentExample]) -> list[list[Argument]]:
        raise NotImplementedError

    def windowed(self, example: ArgumentExample) -> tuple[ArgumentExample, int]:
        """The example cut to the words around its trigger that fit, and the first of those words."""
        room = max(self.encoder.max_pieces - self.query_length(example), 12)
        seen = around(self.encoder.lengths([example.words])[0], example.trigger, room)
        back = -seen.start
        entities = example.entities and tuple(e.shifted(back) for e in example.entities if e.within(seen))
        return replace(
            example,
            words=example.words[slice(*seen)],
            trigger=Span(example.trigger.start, min(example.trigger.end, seen.end)).shifted(back),
            arguments=tuple(replace(a, span=a.span.shifted(back)) for a in example.arguments if a.span.within(seen)),
            entities=entities,
        ), seen.start

    def score(self, examples: Sequence[ArgumentExample]) -> list[list[Argument]]:
        """Each example's candidate arguments, for `decode`."""
        asked = {n: self.windowed(example) for n, example in enumerate(examples) if example.roles}
        asked = {n: cut for n, cut in asked.items() if cut[0].entities != ()}
        items = [example for example, _ in asked.values()]
        scored = in_batches(self.score_batch, items, [*map(self.cost, items)], self.encoder.device.batch_tokens)
        found = {
            n: [replace(a, span=a.span.shifted(start)) for a in arguments]
            for (n, (_, start)), arguments in zip(asked.items(), scored, strict=True)
        }
        return [found.get(n, []) for n in range(len(examples))]

    def decode(self, example: ArgumentExample, scored: list[Argument], threshold: float) -> tuple[Argument, ...]:
        kept = [argument for argument in scored if argument.score >= threshold]
        found: list[Argument] = []
        if self.uses_entities and example.entities is None:
            # Consecutive words with one role are one argument (Query and Extract, footnote 10).
            for word in sorted(kept, key=lambda a: (a.role, a.span)):
                if found and found[-1].role == word.role and found[-1].span.end == word.span.start:
                    run = found.pop()
                    word = Argument(word.role, Span(run.span.start, word.span.end), max(run.score, word.score))
                found.append(word)
        else:
            for argument in sorted(kept, key=lambda a: -a.score):
                if not any(a.role == argument.role and a.span.overlaps(argument.span) for a in found):
                    found.append(argument)
        return tuple(sorted(found, key=lambda a: (a.span, a.role)))

    def padded_spans(self, spans: Sequence[Sequence[Span]]) -> tuple[Tensor, Tensor, Tensor]:
        """First word, last word and mask, each [batch, spans]."""
        table = np.full((len(spans), max(1, *map(len, spans)), 2), (0, 0), dtype=np.int64)
        for row, some in zip(table, spans, strict=True):
            row[: len(some)] = np.array(some).reshape(-1, 2)
        start, end = self.encoder.tensor(table).unbind(-1)
        return start, (end - 1).clamp(min=0), end > 0


def candidate_arguments(example: ArgumentExample, probabilities: Tensor) -> list[Argument]:
    """From [candidates, roles]."""
    spans = example.candidates
    values = probabilities[: len(spans), : len(example.roles)].cpu()
    return [Argument(example.roles[r], spans[n], float(values[n, r])) for n, r in (values >= FLOOR).nonzero().tolist()]


def allowed_spans(examples: Sequence[ArgumentExample], mask: Tensor) -> Tensor:
    """[batch, first word, last word]: every span, or only the entities where they are given."""
    allowed = (mask[:, :, None] & mask[:, None]).triu()
    for row, example in zip(allowed, examples, strict=True):
        if example.entities is not None:
            row.fill_(False)
            row[[e.start for e in example.entities], [e.end - 1 for e in example.entities]] = True
    return allowed


def best_spans(examples: Sequence[ArgumentExample], probabilities: Tensor) -> list[list[Argument]]:
    """The likeliest spans of each role, from [batch, roles, first word, last word]."""
    words = probabilities.shape[-1]
    values, places = (t.cpu() for t in probabilities.flatten(2).topk(min(12, words * words)))
    found: list[list[Argument]] = [[] for _ in examples]
    keep = values >= FLOOR
    for (n, r, _), value, at in zip(
        torch.nonzero(keep).tolist(), values[keep].tolist(), places[keep].tolist(), strict=True
    ):
        if r < len(examples[n].roles):
            found[n].append(Argument(examples[n].roles[r], Span(at // words, at % words + 1), value))
    return found
