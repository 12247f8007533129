"""A whole event model: triggers, arguments and entities, and its folder on disk."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self, TypeVar

import numpy as np
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file

from qae.errors import QaeError
from qae.files import replacing
from qae.models.arguments.cnn import CnnArguments
from qae.models.arguments.common import ArgumentExample, ArgumentModel
from qae.models.arguments.fast import FastArguments
from qae.models.arguments.generic import tidied
from qae.models.arguments.paper import PaperArguments
from qae.models.arguments.qa import QaArguments
from qae.models.device import Device
from qae.models.encoder import Encoder
from qae.models.entities import EntityTagger
from qae.models.manifest import Manifest, read_manifest
from qae.models.options import Arch
from qae.models.part import Part
from qae.models.triggers.cnn import CnnTriggers
from qae.models.triggers.common import TriggerModel, decode
from qae.models.triggers.fast import FastTriggers
from qae.models.triggers.paper import PaperTriggers
from qae.models.triggers.qa import QaTriggers
from qae.records import Event, EventType, Span, Words

ARCHITECTURES: dict[Arch, tuple[type[TriggerModel], type[ArgumentModel]]] = {
    Arch.FAST: (FastTriggers, FastArguments),
    Arch.PAPER: (PaperTriggers, PaperArguments),
    Arch.QA: (QaTriggers, QaArguments),
    Arch.CNN: (CnnTriggers, CnnArguments),
}
_WEIGHTS = "model.safetensors"
_P = TypeVar("_P", bound=Part)


@dataclass
class EventModel:
    manifest: Manifest
    triggers: TriggerModel | None = None
    arguments: ArgumentModel | None = None
    entities: EntityTagger | None = None

    def _parts(self) -> dict[str, Part]:
        parts = {"triggers": self.triggers, "arguments": self.arguments, "entities": self.entities}
        return {name: part for name, part in parts.items() if part is not None}

    def place(self, device: Device) -> Self:
        for part in self._parts().values():
            part.place(device)
        return self

    def detect(
        self, sentences: Sequence[Words], types: Sequence[EventType], threshold: float | None = None
    ) -> list[list[Event]]:
        if self.triggers is None:
            raise QaeError("This model has only an argument part. Score it with --gold-triggers.")
        cut = self.manifest.trigger_threshold if threshold is None else threshold
        names, thresholds = [t.name for t in types], np.full(len(types), cut, dtype=np.float32)
        return [decode(scores, names, thresholds) for scores in self.triggers.score(sentences, types)]

    def argument_examples(
        self,
        sentences: Sequence[Words],
        events: Sequence[Sequence[Event]],
        roles: Mapping[str, tuple[str, ...]],
        entities: Sequence[tuple[Span, ...]] | None = None,
    ) -> list[ArgumentExample]:
        """One for each event, in order. Unless entities are given, the model's own tagger finds them."""
        eventful = [n for n, some in enumerate(events) if some]
        candidates = dict(enumerate(entities or ()))
        if entities is None and self.entities is not None:
            tagged = self.entities.tag([sentences[n] for n in eventful])
            candidates = {n: tuple(e.span for e in some) for n, some in zip(eventful, tagged, strict=True)}
        return [
            ArgumentExample(sentences[n], e.type, e.trigger, roles.get(e.type, ()), entities=candidates.get(n))
            for n in eventful
            for e in events[n]
        ]

    def attach(
        self,
        sentences: Sequence[Words],
        events: Sequence[Sequence[Event]],
        types: Sequence[EventType],
        entities: Sequence[tuple[Span, ...]] | None = None,
    ) -> list[list[Event]]:
        """The events, with the arguments that the model finds in place of any that they had."""
        if self.arguments is None:
            return [[replace(event, arguments=()) for event in some] for some in events]
        examples = self.argument_examples(sentences, events, {t.name: t.roles for t in types}, entities)
        found = (
            self.arguments.decode(example, scored, self.manifest.argument_threshold)
            for example, scored in zip(examples, self.arguments.score(examples), strict=True)
        )
        if not self.manifest.data:  # Annotated data has conventions of its own, which its model has learned.
            found = (tidied(example.words, some) for example, some in zip(examples, list(found), strict=True))
        return [[replace(event, arguments=next(found)) for event in some] for some in events]

    def save(self, folder: Path) -> None:
        with replacing(folder) as fresh:
            for name, part in self._parts().items():
                part.encoder.save_without_weights(fresh / name)
                save_file({k: v.contiguous().cpu() for k, v in part.state_dict().items()}, fresh / name / _WEIGHTS)
            replace(self.manifest, options={**self.manifest.options, "parts": list(self._parts())}).write(fresh)


def load_model(folder: Path, device: Device) -> EventModel:
    manifest = read_manifest(folder)
    triggers, arguments = ARCHITECTURES[manifest.design.arch]
    if manifest.options.get("base_arguments"):
        arguments = FastArguments

    def load(name: str, kind: type[_P]) -> _P | None:
        if name not in manifest.options.get("parts", ()):
            return None
        try:
            weights = load_file(folder / name / _WEIGHTS)
            part = kind(Encoder.load(folder / name, weights=False), manifest.design)
            part.load_state_dict(weights)
        except (OSError, SafetensorError, RuntimeError) as error:
            raise QaeError(f"{folder / name} is damaged or incomplete. Copy or train the model again.") from error
        return part.place(device)

    return EventModel(
        manifest, load("triggers", triggers), load("arguments", arguments), load("entities", EntityTagger)
    )
