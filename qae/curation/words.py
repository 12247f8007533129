"""Candidate trigger words with their vectors: what the live model reads in place of text."""

import zlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from qae.models.encoder import Encoder
from qae.models.features import word_features
from qae.records import EventType, Span, Words
from qae.text.inflections import lemma
from qae.text.keywords import KeywordMatcher, pattern, terms
from qae.text.stopwords import is_content


@dataclass(frozen=True, eq=False)
class WordTable:
    """One row for each candidate word, in the order of the text."""

    sentences: Sequence[Words]
    owners: list[int]
    """Each row's sentence."""
    positions: list[int]
    last: Tensor
    """[rows, size]: the encoder's last layer, which the base model matches with queries."""
    vectors: Tensor
    """[rows, size], of unit length: the mean of its last layers, which keeps more of the word's use."""
    contexts: Tensor
    """[rows, size], of unit length: what the word's sentence is about."""

    def __len__(self) -> int:
        return len(self.owners)

    @cached_property
    def words(self) -> list[str]:
        return [self.sentences[n][at] for n, at in zip(self.owners, self.positions, strict=True)]

    @cached_property
    def lemmas(self) -> Tensor:
        return self.last.new_tensor([_lemma_id(word) for word in self.words], dtype=torch.int64)

    @cached_property
    def _starts(self) -> list[int]:
        return list(np.searchsorted(self.owners, range(len(self.sentences) + 1)).tolist())

    @cached_property
    def _by_term(self) -> dict[str, list[int]]:
        found = defaultdict(list)
        for n, words in enumerate(self.sentences):
            for term in {term for word in words for term in terms(word)}:
                found[term].append(n)
        return found

    def rows(self, sentence: int, span: Span) -> list[int]:
        return [r for r in range(*self._starts[sentence : sentence + 2]) if span.start <= self.positions[r] < span.end]

    def part(self, sentence: int, span: Span) -> "WordTable":
        """A table of one span's words, which keeps none of this one's memory alive."""
        rows = self.rows(sentence, span)
        tensors = self.last[rows], self.vectors[rows], self.contexts[rows]
        return WordTable([self.sentences[sentence]], [0] * len(rows), [self.positions[r] for r in rows], *tensors)

    def hits(self, keywords: Sequence[str]) -> dict[int, tuple[str, Span]]:
        """The rows that the keywords cover, each with its keyword and that hit's span."""
        matcher = KeywordMatcher([EventType("", keywords=tuple(keywords))])
        first_forms = {form for keyword in keywords for forms in pattern(keyword)[:1] for form in forms}
        return {
            row: (hit.keyword, hit.span)
            for n in sorted({n for form in first_forms for n in self._by_term.get(form, ())})
            for hit in matcher.hits(self.sentences[n])
            for row in self.rows(n, hit.span)
        }


def read_words(encoder: Encoder, sentences: Sequence[Words], also: Sequence[Sequence[Span]] = ()) -> WordTable:
    """Content words are the candidates. A span in `also` that has none, such as "9/11", gets its first word."""
    chosen = [[at for at, word in enumerate(words) if is_content(word)] for words in sentences]
    for n, spans in enumerate(also):
        bare = {span.start for span in spans if not any(span.start <= at < span.end for at in chosen[n])}
        chosen[n] = sorted({*chosen[n], *bare})
    last, mixed = word_features(encoder, sentences, chosen)
    owners = [n for n, some in enumerate(chosen) for _ in some]
    vectors = functional.normalize(mixed, dim=-1)
    rows = encoder.tensor(owners).long()
    contexts = functional.normalize(vectors.new_zeros(len(sentences), encoder.size).index_add(0, rows, vectors), dim=-1)
    positions = [at for some in chosen for at in some]
    return WordTable(sentences, owners, positions, last, vectors, contexts[rows])


@lru_cache(maxsize=100_000)
def _lemma_id(word: str) -> int:
    return zlib.crc32(lemma(word).encode(errors="replace"))
