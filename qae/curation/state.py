"""A curation file's content at one moment, as frozen records that any thread or process can read."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Container
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import NamedTuple, Self

from qae.errors import QaeError
from qae.records import Argument, EventType, Span, Words
from qae.text.tokens import Tokens, tokenize
from qae_store.curation import Row
from qae_store.index import IndexedSentence

_tokens = lru_cache(maxsize=20_000)(tokenize)


@dataclass(frozen=True)
class Snippet:
    """A trigger, or a candidate for one, in its sentence. Offsets count code points in `text`.

    A sentence is known by its text alone, so a judgement outlives any move or edit of the corpus
    and holds for every copy of the sentence.
    """

    text: str
    start: int = 0
    end: int = 0
    doc_id: str = field(default="", compare=False)
    indexed: IndexedSentence | None = field(default=None, compare=False)

    @classmethod
    def of(cls, sentence: IndexedSentence) -> Self:
        return cls(sentence.text, doc_id=sentence.doc_id, indexed=sentence)

    @property
    def tokens(self) -> Tokens:
        return _tokens(self.text)

    @property
    def words(self) -> Words:
        return self.tokens.words

    @property
    def span(self) -> Span:
        return self.tokens.covering(self.start, self.end)

    @property
    def trigger(self) -> str:
        return self.text[self.start : self.end]

    def at(self, span: Span) -> "Snippet":
        return Snippet(self.text, *self.tokens.characters(span), self.doc_id, self.indexed)

    def overlaps(self, other: "Snippet") -> bool:
        return self.text == other.text and self.start < other.end and other.start < self.end


class ArgumentLabel(NamedTuple):
    """Offsets are in the snippet's text. Only an audit records arguments that are not accepted."""

    role: str
    start: int
    end: int
    accepted: bool = True


@dataclass(frozen=True)
class Judgement:
    """`arguments` is None until the user has gone through them."""

    type_id: int
    snippet: Snippet
    accepted: bool
    arguments: tuple[ArgumentLabel, ...] | None = None

    def labelled(self) -> tuple[Argument, ...]:
        """The accepted arguments, as spans of words."""
        covering = self.snippet.tokens.covering
        return tuple(Argument(a.role, covering(a.start, a.end)) for a in self.arguments or () if a.accepted)


@dataclass(frozen=True)
class CuratedType:
    id: int
    definition: EventType
    rejected: tuple[str, ...] = ()
    """Suggestions and keywords that the user turned down."""
    judgements: tuple[Judgement, ...] = ()
    """Oldest first. Those on audit sentences are not among them."""

    @property
    def name(self) -> str:
        return self.definition.name

    @property
    def keywords(self) -> tuple[str, ...]:
        return self.definition.keywords

    @cached_property
    def _by_sentence(self) -> dict[str, list[Judgement]]:
        found = defaultdict(list)
        for judgement in self.judgements:
            found[judgement.snippet.text].append(judgement)
        return dict(found)

    def judgement(self, snippet: Snippet) -> Judgement | None:
        return next((j for j in self._by_sentence.get(snippet.text, ()) if j.snippet.overlaps(snippet)), None)


@dataclass(frozen=True)
class AuditSentence:
    """A sentence of the random sample. It was read in full for the types in `read_for`."""

    sentence: Snippet
    read_for: frozenset[int]
    judgements: tuple[Judgement, ...] = ()


@dataclass(frozen=True)
class Curation:
    types: tuple[CuratedType, ...] = ()
    audit: tuple[AuditSentence, ...] = ()

    @classmethod
    def from_tables(cls, tables: dict[str, list[Row]]) -> Self:
        def ordered(table: str, by: str = "position") -> list[Row]:
            return sorted(tables[table], key=lambda row: row[by])

        sentences = {row["key"]: row for row in tables["sentences"]}
        audited: dict[str, list[Judgement]] = {row["sentence"]: [] for row in tables["audit_sentences"]}
        judged: dict[int, list[Judgement]] = defaultdict(list)
        keywords, rejected = defaultdict(list), defaultdict(list)
        for row in ordered("judgements"):
            source = sentences[row["sentence"]]
            labels = row["arguments"] and tuple(ArgumentLabel(*label) for label in json.loads(row["arguments"]))
            snippet = Snippet(source["text"], row["start"], row["end"], source["doc_id"])
            judgement = Judgement(row["type_id"], snippet, bool(row["accepted"]), labels)
            (audited[row["sentence"]] if row["sentence"] in audited else judged[row["type_id"]]).append(judgement)
        for row in ordered("keywords"):
            keywords[row["type_id"]].append(row["text"])
        for row in ordered("rejected_keywords", "text"):
            rejected[row["type_id"]].append(row["text"])
        types = tuple(
            CuratedType(
                row["id"],
                EventType(row["name"], row["description"], tuple(keywords[row["id"]]), tuple(json.loads(row["roles"]))),
                tuple(rejected[row["id"]]),
                tuple(judged[row["id"]]),
            )
            for row in ordered("types", "id")
        )
        audit = tuple(
            AuditSentence(
                Snippet(sentences[row["sentence"]]["text"], doc_id=sentences[row["sentence"]]["doc_id"]),
                frozenset(json.loads(row["read_for"])),
                tuple(audited[row["sentence"]]),
            )
            for row in ordered("audit_sentences")
        )
        return cls(types, audit)

    @property
    def definitions(self) -> list[EventType]:
        return [curated.definition for curated in self.types]

    @property
    def judgements(self) -> list[Judgement]:
        return [judgement for curated in self.types for judgement in curated.judgements]

    @cached_property
    def audit_texts(self) -> frozenset[str]:
        return frozenset(item.sentence.text for item in self.audit)

    def without(self, hidden: Container[Judgement]) -> "Curation":
        kept = (replace(t, judgements=tuple(j for j in t.judgements if j not in hidden)) for t in self.types)
        return Curation(tuple(kept), self.audit)

    def type(self, type_id: int) -> CuratedType:
        for curated in self.types:
            if curated.id == type_id:
                return curated
        raise QaeError("That type has been deleted.")

    def named(self, name: str) -> CuratedType:
        for curated in self.types:
            if curated.name.casefold() == name.strip().casefold():
                return curated
        raise QaeError(
            f"There is no type called {name!r}. There are: {', '.join(t.name for t in self.types) or 'none'}."
        )

    def fingerprint(self) -> str:
        """Changes with anything that training reads. An audit changes nothing."""
        content = [
            [
                [t.name, t.definition.description, t.keywords, t.definition.roles, t.rejected],
                sorted([j.snippet.text, j.snippet.start, j.snippet.end, j.accepted, j.arguments] for j in t.judgements),
            ]
            for t in self.types
        ]
        return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:16]


def sentence_key(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=12).hexdigest()
