"""The base model's trigger examples. Each batch invents types, as a user might name them, for its predicates."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from qae.base.phrases import noun_phrases
from qae.base.sources import Passage, Predicate, Sense
from qae.models.queries import drawn_query
from qae.models.triggers.common import Label, TriggerBatch, TriggerExample
from qae.records import EventType, Span, Words, type_words
from qae.text import pos
from qae.text.embedding import embed
from qae.text.inflections import lemma
from qae.training.loop import Step

LIGHT_VERBS = frozenset({"be", "have", "do", "get", "go", "make", "let", "like", "use", "seem", "want"})
_TYPES_PER_BATCH = 30
# How far a word counts as a trigger of a type that is named after another word of its frame.
_FRAME_MATE = 0.8
# Users' types are wider than one sense: "die" takes in "kill". So a sense also counts as far as its
# gloss is near the type's name, rising between these two cosines.
_NEAR = (0.38, 0.6)


@dataclass(frozen=True)
class _Invented:
    type: EventType
    senses: frozenset[str]
    frames: frozenset[str]
    classes: frozenset[str]
    only: tuple[int, Span] | None = None
    """For a name with an object, such as "acquire company": the one predicate known to fit."""

    @property
    def meaning(self) -> str:
        return f"{type_words(self.type.name)} {self.type.description}"


class TypeInventor:
    def __init__(self, senses: Mapping[str, Sense], passages: Iterable[Passage], rng: random.Random) -> None:
        self.senses, self.rng = senses, rng
        predicates = [predicate for passage in passages for predicate in passage.predicates]
        self.verb_counts = Counter(predicate.verb for predicate in predicates)
        self.sense_counts = Counter(predicate.sense for predicate in predicates)
        self.by_alias: dict[str, list[Sense]] = defaultdict(list)
        self.by_frame: dict[str, list[Sense]] = defaultdict(list)
        for sense in sorted(senses.values(), key=lambda s: -self.sense_counts[s.id]):
            for alias in sense.aliases:
                self.by_alias[alias].append(sense)
            for frame in sense.frames:
                self.by_frame[frame].append(sense)
        self._used = list({s.id: s for predicate in predicates if (s := self._sense(predicate))}.values())
        self._rows = {sense.id: row for row, sense in enumerate(self._used)}
        self._glosses = embed([f"{s.aliases[0]}: {' '.join(s.gloss.split()[:10])}" for s in self._used])
        self._is_common = np.array([self.sense_counts[sense.id] >= 4 for sense in self._used])

    def _sense(self, predicate: Predicate) -> Sense | None:
        """The QA sets give no sense, so their verb's commonest stands in."""
        if predicate.sense:
            return self.senses.get(predicate.sense)
        return next(iter(self.by_alias.get(predicate.verb, ())), None)

    def steps(self, batches: Sequence[Step]) -> list[Step]:
        """Each batch of passages, with its types and labels."""
        drawn = [self._draw(batch.examples) for batch in batches]
        names = list({item.meaning for invented, _ in drawn for item in invented})
        vectors = dict(zip(names, embed(names), strict=True))
        steps = []
        for batch, (invented, queries) in zip(batches, drawn, strict=True):
            if invented:
                cosines = np.stack([vectors[item.meaning] for item in invented]) @ self._glosses.T
                nearness = np.interp(cosines, _NEAR, (0, _FRAME_MATE))
                examples = [
                    TriggerExample(passage.words, tuple(queries), tuple(self._labels(n, passage, invented, nearness)))
                    for n, passage in enumerate(batch.examples)
                ]
                steps.append(Step(examples, batch.tokens, partial(TriggerBatch, queries=queries)))
        return steps

    def _draw(self, passages: Sequence[Passage]) -> tuple[list[_Invented], dict[str, Words]]:
        candidates = [
            (n, predicate, sense)
            for n, passage in enumerate(passages)
            for predicate in passage.predicates
            if predicate.verb not in LIGHT_VERBS and (sense := self._sense(predicate))
            if predicate.eventive or self.rng.random() < 0.3
        ]
        # Rare verbs first, more or less: "say" needs no more teaching.
        candidates.sort(key=lambda c: self.rng.random() * self.verb_counts[c[1].verb] ** 0.5)
        invented = [self._invent(n, passages[n], p, sense) for n, p, sense in candidates[:_TYPES_PER_BATCH]]
        return invented, {str(k): drawn_query(item.type, self.rng) for k, item in enumerate(invented)}

    def _invent(self, n: int, passage: Passage, predicate: Predicate, sense: Sense) -> _Invented:
        rng, draw = self.rng, self.rng.random()
        if draw < 0.08 and (rivals := [s for s in self.by_alias[predicate.verb] if s is not sense]):
            # A hard negative: another sense of the same word, told apart by its gloss.
            rival = rng.choice(rivals)
            named = EventType(" ".join(rival.gloss.split()[:8]) or rival.aliases[0])
            return _Invented(named, frozenset({rival.id}), rival.frames - sense.frames, rival.classes)
        alias = rng.choice(sense.aliases)
        if draw > 0.7 and (thing := _object(passage, predicate)):
            name = f"{sense.aliases[0]} {thing}" if rng.random() < 0.6 else f"{thing} {alias}"
            return _Invented(EventType(name), frozenset({sense.id}), sense.frames, sense.classes, (n, predicate.span))
        if 0.55 < draw < 0.7:
            # Named after a sense nearby, so that the trigger and the name share no word.
            near = np.argsort(-(self._glosses @ self._glosses[self._rows[sense.id]]) * self._is_common)[1:4]
            other = self._used[rng.choice(near.tolist())]
            return _Invented(EventType(other.aliases[0]), frozenset({other.id}), other.frames, other.classes)
        frame = rng.choice(sorted(sense.frames)) if sense.frames else ""
        mates = self.by_frame.get(frame, [])
        keywords = tuple(rng.choice(mate.aliases) for mate in rng.sample(mates[:20], min(len(mates), 5)))
        keywords = keywords if rng.random() < 0.35 else ()
        gloss = " ".join(sense.gloss.split()[:8]) if rng.random() < 0.3 else ""
        if frame and (draw < 0.35 or keywords):
            name = frame if rng.random() < 0.6 else rng.choice(rng.choice(mates[:6]).aliases)
            members = frozenset(mate.id for mate in mates)
            return _Invented(EventType(name, "", keywords), members, frozenset({frame}), sense.classes)
        return _Invented(EventType(alias, gloss), frozenset({sense.id}), sense.frames, sense.classes)

    def _labels(self, n: int, passage: Passage, invented: Sequence[_Invented], nearness: np.ndarray) -> Iterable[Label]:
        labelled = {at for predicate in passage.predicates for at in range(*predicate.span)}
        unlabelled = [(at, self.by_alias.get(lemma(w))) for at, w in enumerate(passage.words) if at not in labelled]
        # No set labels every event word, so one that could be of the type is at most a weak negative.
        doubt = 0.3 if passage.tags else 0.0

        def fit(k: int, sense: Sense) -> float:
            item = invented[k]
            if sense.id in item.senses and not item.only:
                return 1.0
            near = float(nearness[k, self._rows[sense.id]]) if sense.id in self._rows else 0.0
            if item.only:
                return 0.6 * near
            return max(near, _FRAME_MATE * bool(sense.frames & item.frames))

        for k, item in enumerate(invented):
            for at, senses in unlabelled:
                if senses and any(fit(k, sense) > 0.2 for sense in senses[:3]):
                    yield Label(str(k), Span(at, at + 1), 0.0, doubt)
            for predicate in passage.predicates:
                sense = self._sense(predicate)
                if sense is None or not predicate.eventive:
                    continue
                if target := 1.0 if item.only == (n, predicate.span) else fit(k, sense):
                    yield Label(str(k), predicate.span, target)
                elif sense.classes & item.classes:
                    yield Label(str(k), predicate.span, 0.0, 0.0)


def _object(passage: Passage, predicate: Predicate) -> str:
    """The head of the predicate's object, if that is a common noun."""
    tags = passage.tags or pos.tag(passage.words)
    for label, span in predicate.arguments:
        if label in ("ARG1", "what patient"):
            for phrase in noun_phrases(passage.words, tags, span):
                if tags[phrase.end - 1] in ("NN", "NNS"):
                    return lemma(passage.words[phrase.end - 1])
    return ""
