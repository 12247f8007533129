"""The base model's argument examples: generic roles for every predicate, and named roles where known."""

import random
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression

from qae.base.phrases import noun_phrases, time_phrase
from qae.base.sources import Passage, Predicate, Sense
from qae.models.arguments.common import ArgumentExample
from qae.models.encoder import Encoder
from qae.records import Argument, Span, Words
from qae.text import pos

ROLES = ("Actor", "Agent", "Patient", "Place", "Time")
_PLACE_LABELS = ("where", "ARGM-LOC", "ARGM-DIR", "ARGM-GOL")
_MAX_CLAUSE = 10


class PhraseKinds:
    """Tells who from where from what. PropBank does not say, so this learns it from the QA sets' questions."""

    def __init__(self, encoder: Encoder, passages: Iterable[Passage]) -> None:
        self._encoder = encoder
        self._table = encoder.model.get_input_embeddings().weight.detach().float().numpy()
        asked = [
            (passage.words[slice(*phrase)], label.split()[0])
            for passage in passages
            for predicate in passage.predicates
            for label, span in predicate.arguments
            if label.split()[0] in ("who", "what", "where")
            for phrase in noun_phrases(passage.words, pos.tag(passage.words), span)
        ]
        phrases, kinds = zip(*asked, strict=True)
        model = LogisticRegression(C=3, max_iter=150).fit(np.stack([*map(self._features, phrases)]), kinds)
        self._kinds, self._weights, self._bias = model.classes_, model.coef_, model.intercept_

    def _features(self, phrase: Words) -> np.ndarray:
        vectors = [self._table[pieces].mean(0) for pieces in self._encoder.pieces([phrase])[0]]
        head = phrase.index("of") - 1 if "of" in phrase[1:] else -1
        return np.concatenate([vectors[head] + vectors[-1], 2 * np.mean(vectors, axis=0), [phrase[-1][:1].isupper()]])

    def __call__(self, phrase: Words) -> dict[str, float]:
        logits = torch.as_tensor(self._weights @ self._features(phrase) + self._bias)
        return dict(zip(self._kinds, logits.softmax(0).tolist(), strict=True))


def argument_example(
    passage: Passage, predicate: Predicate, senses: Mapping[str, Sense], kinds: PhraseKinds, rng: random.Random
) -> ArgumentExample:
    words, tags = passage.words, passage.tags or pos.tag(passage.words)
    sense = senses.get(predicate.sense)
    # "Who died?" asks for a subject that is no agent: its verb's first sense has no ARG0.
    usual = sense or senses.get(f"{predicate.verb}.01")
    subject = "Agent" if usual is None or "ARG0" in usual.roles else "Patient"
    named = {}
    if sense and rng.random() < 0.6:
        names = {label: rng.choice(role.names) for label, role in sense.roles.items()}
        named = {label: name for label, name in names.items() if 0 < len(name.split()) < 4}
        named = {label: name for label, name in named.items() if name.capitalize() not in ROLES}
    found: list[Argument] = []
    for label, span in predicate.arguments:
        if label in ("when", "ARGM-TMP"):
            found += [Argument("Time", phrase) for phrase in time_phrase(words, tags, span)]
            continue
        phrases = noun_phrases(words, tags, span)
        function = sense.roles[label].function if sense and label in sense.roles else ""
        for phrase in phrases:
            roles = _generic_roles(label, function, subject, kinds(words[slice(*phrase)]))
            found += [Argument(role, phrase) for role in roles]
        if label in named:
            found += [Argument(named[label], phrase) for phrase in phrases or [span] if phrase.width <= _MAX_CLAUSE]
    name = rng.choice([predicate.verb, *sorted(sense.frames if sense else ())])
    asked = (*ROLES, *dict.fromkeys(named.values()))
    return ArgumentExample(words, name, predicate.span, asked, _shortest(found, predicate.span))


def _generic_roles(label: str, function: str, subject: str, kind: Mapping[str, float]) -> list[str]:
    if label in _PLACE_LABELS:
        return ["Place"] if kind["where"] > 0.2 or (label == "where" and kind["what"] < 0.6) else []
    asked, _, gap = label.partition(" ")
    if asked not in ("who", "what", "ARG0", "ARG1", "ARG2", "ARG3", "ARG4"):
        return []
    subject = subject if kind["who"] > 0.3 else "Patient"
    roles = {"ARG0": "Agent", "ARG1": "Patient", "agent": "Agent", "patient": "Patient", "subject": subject}
    found = [roles[key]] if (key := gap or asked) in roles else []
    if function in ("LOC", "GOL", "DIR", "SRC") and kind["where"] > 0.45:
        return [*found, "Place"]
    needed = 0.1 if asked == "who" else 0.7 if asked == "what" else 0.3 if asked == "ARG0" else 0.5
    return [*found, "Actor"] if kind["who"] > needed else found


def _shortest(arguments: Sequence[Argument], trigger: Span) -> tuple[Argument, ...]:
    """Several annotators give several extents of one answer. One is kept."""
    kept: list[Argument] = []
    for argument in sorted(arguments, key=lambda a: a.span.width):
        clash = any(a.role == argument.role and a.span.overlaps(argument.span) for a in kept)
        if not clash and not argument.span.overlaps(trigger):
            kept.append(argument)
    return tuple(kept)


def trimmed(example: ArgumentExample) -> ArgumentExample:
    """An example with roles of its own, such as GENEVA's, with its spans cut like the rest."""
    tags = pos.tag(example.words)
    found = [
        replace(argument, span=phrase)
        for argument in example.arguments
        for phrase in noun_phrases(example.words, tags, argument.span) or [argument.span]
        if phrase.width <= _MAX_CLAUSE
    ]
    return replace(example, arguments=tuple(found))
