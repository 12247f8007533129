"""The bounded pool of sentences that the review queue draws on, encoded once."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from qae.curation.live import LiveModel
from qae.curation.search import Search
from qae.curation.state import CuratedType, Snippet
from qae.curation.words import WordTable
from qae.records import Span
from qae.text.keywords import folded

_SAMPLE = 3000
_HITS = 50
_SUGGESTION_HITS = 6
_MAX_KEYWORDS = 60
# Nobody can judge a table that was read as one sentence.
_MAX_WORDS = 120


@dataclass(frozen=True, eq=False)
class Block:
    sentences: list[Snippet]
    table: WordTable

    def snippet(self, row: int) -> Snippet:
        at = self.table.positions[row]
        return self.sentences[self.table.owners[row]].at(Span(at, at + 1))


class Pool:
    """A random sample, and for each type the hits of its keywords, of its accepted triggers and of its suggestions."""

    def __init__(self, search: Search, live: LiveModel, seed: int = 0) -> None:
        self._search, self._live, self._seed = search, live, seed
        self._hits: dict[tuple[str, int], Block] = {}
        self.suggested: dict[int, list[str]] = {}

    @cached_property
    def sample(self) -> Block:
        return self._block(map(Snippet.of, islice(self._search.index.shuffled(self._seed + 2), _SAMPLE)))

    def blocks(self, curated: CuratedType) -> list[Block]:
        accepted = (folded(j.snippet.trigger) for j in reversed(curated.judgements) if j.accepted)
        keywords = list(dict.fromkeys([*map(folded, curated.keywords), *accepted]))[:_MAX_KEYWORDS]
        wanted = dict.fromkeys(self.suggested.get(curated.id, ()), _SUGGESTION_HITS) | dict.fromkeys(keywords, _HITS)
        return [self.sample, *(self._hits_of(keyword, count) for keyword, count in wanted.items())]

    @cached_property
    def _sampled(self) -> frozenset[str]:
        return frozenset(sentence.text for sentence in self.sample.sentences)

    def _hits_of(self, keyword: str, count: int) -> Block:
        if (keyword, count) not in self._hits:
            hits = self._search.hits(keyword, count)
            self._hits[keyword, count] = self._block(hit for hit in hits if hit.text not in self._sampled)
        return self._hits[keyword, count]

    def _block(self, snippets: Iterable[Snippet]) -> Block:
        sentences = list({snippet.text: snippet for snippet in snippets if len(snippet.words) <= _MAX_WORDS}.values())
        return Block(sentences, self._live.read([sentence.words for sentence in sentences]))
