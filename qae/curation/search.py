"""Keywords in the corpus: counts, varied snippets and context."""

from collections.abc import Iterator
from functools import lru_cache

from qae.curation.state import Snippet
from qae.records import EventType
from qae.text.keywords import KeywordMatcher, pattern, terms
from qae_store.index import CorpusIndex, IndexedSentence

# Snippets are put in order of variety a page of hits at a time, so that More only ever adds to the end.
_PAGE = 24
# The index ignores punctuation, so it finds "data breach" in "data, breach". Rare phrases are checked.
_CHECKED = 30
# Shuffling all hits of "say" would take longer than a key press may.
_SAMPLED_FROM = 20_000


class Search:
    def __init__(self, index: CorpusIndex) -> None:
        self.index = index
        self.count = lru_cache(maxsize=20_000)(self._count)
        self.rough_count = lru_cache(maxsize=20_000)(self._indexed_count)
        self._varied = lru_cache(maxsize=2000)(self._varied_pages)

    def _indexed_count(self, keyword: str, limit: int | None = None) -> int:
        return self.index.count(wanted, limit) if (wanted := pattern(keyword)) else 0

    def _count(self, keyword: str) -> int:
        """The sentences that hold the keyword."""
        found = self.rough_count(keyword)
        if len(pattern(keyword)) > 1 and 0 < found <= _CHECKED:
            return len({hit.indexed for hit in self.hits(keyword, found)})
        return found

    def hits(self, keyword: str, sentences: int) -> Iterator[Snippet]:
        """The keyword's occurrences in a sample of the sentences that hold it."""
        matcher = KeywordMatcher([EventType("", keywords=(keyword,))])
        total = self.rough_count(keyword)
        for found in self.index.hits(pattern(keyword), sentences, _SAMPLED_FROM / total) if total else ():
            sentence = Snippet.of(found)
            yield from (sentence.at(hit.span) for hit in matcher.hits(sentence.words))

    def snippets(self, keyword: str, count: int) -> list[Snippet]:
        """Up to `count` snippets, each as unlike those before it as may be."""
        pages = -(-count // _PAGE)
        while len(found := self._varied(keyword, pages)) < count and pages * _PAGE < min(
            self.count(keyword), _SAMPLED_FROM
        ):
            pages *= 2
        return found[:count]

    def _varied_pages(self, keyword: str, pages: int) -> list[Snippet]:
        hits = list(dict.fromkeys(self.hits(keyword, pages * _PAGE)))
        rank = {text: n for n, text in enumerate(dict.fromkeys(hit.text for hit in hits))}
        return [s for page in range(pages) for s in _varied([h for h in hits if rank[h.text] // _PAGE == page])]

    def context(self, snippet: Snippet, reach: int) -> tuple[list[str], list[str], int | None]:
        """The sentences before and after, and the snippet's own number, if it is still in the corpus."""
        found = self._located(snippet)
        if found is None:
            return [], [], None
        near = self.index.around(found, reach)
        return ([s.text for s in near if s.id < found.id], [s.text for s in near if s.id > found.id], found.number + 1)

    def neighbour(self, snippet: Snippet, by: int) -> Snippet | None:
        """The sentence `by` places on in the same document."""
        found = self._located(snippet)
        near = self.index.around(found, abs(by)) if found else []
        return next((Snippet.of(s) for s in near if found and s.id == found.id + by), None)

    def _located(self, snippet: Snippet) -> IndexedSentence | None:
        # A judgement keeps only its sentence's text. The longest words are the quickest to look up.
        return snippet.indexed or self.index.find(snippet.text, sorted(set(terms(snippet.text)), key=len)[-4:])


def _varied(snippets: list[Snippet]) -> list[Snippet]:
    def traits(snippet: Snippet) -> set[str]:
        span = snippet.span
        near = snippet.words[max(0, span.start - 3) : span.end + 3]
        return {*map(str.lower, near), *(f"{n}{mark}" for n in range(3) for mark in (snippet.doc_id, snippet.trigger))}

    waiting = {snippet: traits(snippet) for snippet in snippets}
    seen: set[str] = set()
    ordered = []
    while waiting:
        ordered.append(min(waiting, key=lambda s: len(waiting[s] & seen) + (len(s.text) > 400)))
        seen |= waiting.pop(ordered[-1])
    return ordered
