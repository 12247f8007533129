"""Everything that the screen asks of a model. It is slow to start, so the screen runs it in another process."""

from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path

import torch
from torch import Tensor

from qae.base.loading import load_base
from qae.curation import audit
from qae.curation.advice import advice, clashes
from qae.curation.discovery import discover
from qae.curation.live import Fitted, LiveModel
from qae.curation.pool import Block, Pool
from qae.curation.queue import review_queue
from qae.curation.search import Search
from qae.curation.state import ArgumentLabel, Curation, Snippet
from qae.curation.suggestions import Suggester, Suggestion
from qae.curation.views import AuditPlan, Candidate, Cluster, TypeView
from qae.extraction.choosing import choose_method
from qae.extraction.options import Method
from qae.models.device import pick_device
from qae.models.manifest import MANIFEST
from qae.models.model import EventModel, load_model
from qae.records import Event, EventType, Span, Words
from qae_store.index import CorpusIndex

_SUGGESTIONS = 40
_POOLED_SUGGESTIONS = 10
_USES = 2
_USE_REACH = 6
# Judging has stopped helping once the latest ten judgements have changed a tenth of the finds or less.
_LATEST = 10
_SETTLED = 0.1


class Assistant:
    def __init__(self, index: Path, version: str, model: Path) -> None:
        self._search, self._folder, self._device = Search(CorpusIndex(index)), model, pick_device()
        self._suggester = Suggester(self._search, version)
        self._reviews: dict[int, tuple[object, list[Candidate], set[int], bool]] = {}
        self._loaded: tuple[int, EventModel] | None = None
        self._opinions: dict[Block, dict[str, Tensor]] = {}
        self._audited: tuple[object, dict[Words, list[Event]]] = None, {}

    @cached_property
    def _base(self) -> EventModel:
        return load_base(self._device)

    @cached_property
    def _live(self) -> LiveModel:
        return LiveModel(self._base)

    @cached_property
    def _pool(self) -> Pool:
        return Pool(self._search, self._live)

    def _trained(self) -> EventModel | None:
        """The curation's trained model, loaded again whenever training has replaced it."""
        if not (self._folder / MANIFEST).is_file():
            return None
        stamp = (self._folder / MANIFEST).stat().st_mtime_ns
        if self._loaded is None or self._loaded[0] != stamp:
            self._loaded, self._opinions, self._reviews = (stamp, load_model(self._folder, self._device)), {}, {}
        return self._loaded[1] if self._loaded[1].manifest.curation else None

    @torch.inference_mode()
    def refresh(
        self, curation: Curation, shown: Mapping[int, Sequence[Snippet]], skipped: Mapping[int, frozenset[str]]
    ) -> dict[int, TypeView]:
        """`skipped` are sentences that the user does not want to be asked about."""
        trained = self._trained()
        fitted = self._live.fit(curation).types
        for type_id, one in fitted.items():
            barred = curation.audit_texts | skipped.get(type_id, frozenset())
            made_from = one.curated, barred, self._pool.suggested.get(type_id)
            if type_id not in self._reviews or self._reviews[type_id][0] != made_from:
                self._reviews[type_id] = made_from, *self._review(one, barred, trained)
        clashing = clashes(curation, [self._reviews[type_id][2] for type_id in fitted])
        views = {}
        for curated in curation.types:
            _, queue, _, settled = self._reviews[curated.id]
            snippets = shown.get(curated.id, ())
            scores = dict(zip(snippets, self._live.scores(curated.id, snippets), strict=True))
            views[curated.id] = TypeView(scores, queue, advice(curated, clashing.get(curated.id, ""), settled))
        return views

    def _review(
        self, fitted: Fitted, barred: frozenset[str], trained: EventModel | None
    ) -> tuple[list[Candidate], set[int], bool]:
        """The queue, the sample's words that the type finds, and whether those have stopped changing."""
        name, sample = fitted.curated.name, self._pool.sample.table
        knows_it = trained and trained.triggers and any(t.name == name for t in trained.manifest.types)
        opinion = partial(self._opinion, trained, name) if trained and knows_it else None
        queue = review_queue(fitted, self._pool.blocks(fitted.curated), barred, opinion)
        found = fitted.probabilities(sample) >= self._live.threshold
        settled = False
        if len(fitted.curated.judgements) >= 3 * _LATEST:
            before = fitted.posterior.before(_LATEST).probabilities(fitted.prior.points(sample))
            settled = bool((found != (before >= self._live.threshold)).sum() < _SETTLED * found.sum())
        return queue, set(found.nonzero()[:, 0].tolist()), settled

    def _opinion(self, trained: EventModel, name: str, block: Block) -> Tensor:
        if block not in self._opinions:
            assert trained.triggers is not None
            table, types = block.table, trained.manifest.types
            scored = trained.triggers.score(table.sentences, types)
            rows = [
                scored[n].probabilities[:, at].tolist() for n, at in zip(table.owners, table.positions, strict=True)
            ]
            columns = table.last.new_tensor(rows).reshape(len(table), len(types)).T
            self._opinions[block] = {t.name: column for t, column in zip(types, columns, strict=True)}
        return self._opinions[block][name]

    def suggest(self, curation: Curation, type_id: int) -> tuple[list[Suggestion], str]:
        """The suggestions, and a warning if WordNet could not be used."""
        self._live.fit(curation)
        found = self._suggester.suggest(curation.type(type_id), _SUGGESTIONS, partial(self._in_context, type_id))
        self._pool.suggested[type_id] = [suggestion.keyword for suggestion in found[:_POOLED_SUGGESTIONS]]
        return found, self._suggester.warning

    def _in_context(self, type_id: int, keywords: list[str]) -> list[float]:
        uses = [[_cropped(hit) for hit in self._search.hits(keyword, _USES)] for keyword in keywords]
        scores = iter(self._live.scores(type_id, [use for some in uses for use in some]))
        return [sum(next(scores) for _ in some) / max(len(some), 1) for some in uses]

    def discover(self, curation: Curation) -> list[Cluster]:
        return discover(self._live.fit(curation), self._pool.sample.table, self._search, curation)

    def arguments(self, definition: EventType, snippet: Snippet) -> tuple[ArgumentLabel, ...]:
        trained = self._trained()
        model = trained if trained and trained.arguments else self._base
        [[event]] = model.attach([snippet.words], [[Event(definition.name, snippet.span)]], [definition])
        return audit.argument_labels(snippet, event)

    def audit(self, curation: Curation) -> AuditPlan:
        """Of the method that `qae extract` would use now."""
        method = choose_method(curation, self._folder)
        model = (self._trained() if method == Method.TRAINED else None) or self._base

        def predict(sentences: Sequence[Words]) -> list[list[Event]]:
            if method == Method.TRAINED:
                found = model.detect(sentences, curation.definitions)
            else:  # With no judgements, the live model is the base method.
                found = self._live.fit(curation).detect(sentences)
            return model.attach(sentences, found, curation.definitions)

        made_from = method, curation.fingerprint(), self._loaded and self._loaded[0]
        if self._audited[0] != made_from:
            self._audited = made_from, {}
        known = self._audited[1]

        def remembered(sentences: Sequence[Words]) -> list[list[Event]]:
            new = [words for words in sentences if words not in known]
            known.update(zip(new, predict(new), strict=True))
            return [known[words] for words in sentences]

        return audit.plan(curation, self._search.index, method, remembered)


def _cropped(snippet: Snippet) -> Snippet:
    """The words near a hit are enough to tell its sense, and are quicker to encode."""
    span = snippet.span
    near = Span(max(span.start - _USE_REACH, 0), min(span.end + _USE_REACH, len(snippet.words)))
    start, end = snippet.tokens.characters(near)
    return Snippet(snippet.text[start:end], snippet.start - start, snippet.end - start)
