"""Find similar: keywords to add, from WordNet and from nearness in an embedding space."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from qae.curation import wordnet
from qae.curation.search import Search
from qae.curation.state import CuratedType
from qae.curation.vocabulary import Vocabulary, load_vocabulary
from qae.errors import QaeError
from qae.records import EventType, type_words
from qae.text.embedding import embed
from qae.text.keywords import KeywordMatcher, folded
from qae.text.stopwords import is_content

_NEIGHBOURS = 80
_SENSES_PER_KEYWORD = 3
# A sense is kept if it fits the type nearly as well as the best one does.
_SENSE_MARGIN = 0.07
_WORDNET_BONUS = 0.08
_CONTEXT_WEIGHT = 0.3
_READ_IN_CONTEXT = 24
# Being commoner than this is no further merit.
_COMMON = 33

Vectors = NDArray[np.float32]


@dataclass(frozen=True)
class Suggestion:
    keyword: str
    count: int
    wordnet: bool
    embedding: bool
    score: float

    @property
    def sources(self) -> str:
        return ("W" if self.wordnet else " ") + ("E" if self.embedding else " ")


class Suggester:
    """`warning` says why WordNet is not being used, if it is not."""

    def __init__(self, search: Search, version: str) -> None:
        self.search, self._version = search, version
        self.warning = ""
        self._vectors: dict[str, Vectors] = {}
        self._senses: dict[str, list[wordnet.Sense]] = {}

    @cached_property
    def vocabulary(self) -> Vocabulary:
        vocabulary = load_vocabulary(self.search.index, self._version)
        self._vectors.update(zip(vocabulary.entries, vocabulary.vectors, strict=True))
        return vocabulary

    def _embed(self, phrases: Sequence[str]) -> Vectors:
        if new := [phrase for phrase in dict.fromkeys(phrases) if phrase not in self._vectors]:
            self._vectors.update(zip(new, embed(new), strict=True))
        return np.stack([self._vectors[phrase] for phrase in phrases])

    def suggest(
        self, curated: CuratedType, limit: int, in_context: Callable[[list[str]], Sequence[float]] | None = None
    ) -> list[Suggestion]:
        """Best first. `in_context` says how the type's live model scores each word's occurrences."""
        vocabulary = self.vocabulary
        seeds = list(dict.fromkeys([type_words(curated.name), *curated.keywords]))
        closeness = self._closeness(curated, seeds, vocabulary.vectors)
        neighbours = {vocabulary.entries[n] for n in np.argsort(-closeness)[: _NEIGHBOURS + len(curated.rejected)]}
        related = {word for word in self._related(curated, seeds) if any(map(is_content, word.split()))}
        # What the type's keywords already find, or what was turned down, is no news.
        covered = KeywordMatcher([EventType("", keywords=(*curated.keywords, *curated.rejected))])
        counts = {
            w: self.search.rough_count(w, _COMMON) for w in neighbours | related if not covered.hits((*w.split(),))
        }
        words = sorted(word for word, count in counts.items() if count)
        if not words:
            return []
        found: dict[str, Suggestion] = {}
        for word, near in zip(words, self._closeness(curated, seeds, self._embed(words)).tolist(), strict=True):
            score = near + _WORDNET_BONUS * (word in related) + 0.02 * float(np.log(counts[word]))
            suggestion = Suggestion(word, counts[word], word in related, word in neighbours, score)
            found[folded(word)] = max(suggestion, found.get(folded(word), suggestion), key=lambda s: s.score)
        counted = (
            replace(s, count=self.search.count(s.keyword)) for s in sorted(found.values(), key=lambda s: -s.score)
        )
        best = list(islice((suggestion for suggestion in counted if suggestion.count), limit))
        if in_context:
            for n, fit in enumerate(in_context([suggestion.keyword for suggestion in best[:_READ_IN_CONTEXT]])):
                best[n] = replace(best[n], score=best[n].score + _CONTEXT_WEIGHT * fit)
        return sorted(best, key=lambda s: -s.score)

    def _closeness(self, curated: CuratedType, seeds: list[str], vectors: Vectors) -> Vectors:
        """Near the type as a whole, near one of its keywords, and not nearer to something rejected."""
        description = curated.definition.description
        own = self._embed([*seeds, description] if description else seeds)
        nearest = (vectors @ own.T).max(1)
        closeness: Vectors = 0.7 * vectors @ _centre(own) + 0.3 * nearest
        if curated.rejected:
            rejected = (vectors @ self._embed(curated.rejected).T).max(1)
            closeness = closeness - 0.6 * np.maximum(rejected - nearest + 0.05, 0)
        return closeness

    def _related(self, curated: CuratedType, seeds: list[str]) -> set[str]:
        """WordNet's words, from those senses of each keyword that fit the type's other keywords."""
        related: set[str] = set()
        self._embed([*seeds, *(sense.gloss for seed in seeds for sense in self._senses_of(seed))])  # As one batch.
        for seed in seeds:
            senses = self._senses_of(seed)
            if not senses:
                continue
            others = [other for other in (*seeds, curated.definition.description) if other and other != seed]
            fit = self._embed([sense.gloss for sense in senses]) @ _centre(self._embed(others or [seed]))
            fit = fit - 0.01 * np.arange(len(senses))
            for n in np.argsort(-fit)[:_SENSES_PER_KEYWORD]:
                if fit[n] >= fit.max() - _SENSE_MARGIN:
                    related.update(senses[n].related)
        return related

    def _senses_of(self, keyword: str) -> list[wordnet.Sense]:
        if keyword not in self._senses and not self.warning:
            try:
                self._senses[keyword] = wordnet.senses(keyword)
            except QaeError as error:
                self.warning = str(error)
        return self._senses.get(keyword, [])


def _centre(vectors: Vectors) -> Vectors:
    mean: Vectors = vectors.mean(0)
    return mean / np.linalg.norm(mean)
