"""Every change that a curator can make. Each is one committed transaction and one step of undo."""

import json
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any, Self

from qae.curation.state import ArgumentLabel, Curation, Snippet, sentence_key
from qae.errors import QaeError
from qae.records import GENERIC_ROLES, EventType
from qae.text.corpus import Corpus
from qae.text.keywords import KeywordMatcher, folded, terms
from qae.text.tables import Columns
from qae.text.tokens import one_line
from qae_store.curation import CurationFile, Edit, Row

DEFAULT_FILE = Path("my_types.db")
_MAX_NAME = 100
_MAX_KEYWORD_WORDS = 8
_MAX_ROLES = 30


def model_folder(types: Path) -> Path:
    """Where a curation file's trained model goes by default."""
    return types.with_suffix(".model")


class Workbench:
    """`state` is the file's content after the last action, and `last_action` says what that was."""

    def __init__(self, file: CurationFile) -> None:
        self.file, self.path = file, file.path
        self.state = Curation.from_tables(file.tables())
        self.last_action = ""

    @classmethod
    def open(cls, path: Path, *, create: bool = False) -> Self:
        return cls(CurationFile.open(path, create=create))

    @property
    def corpus(self) -> Corpus | None:
        """Where it was, or else where it lies relative to this file, in case the two were moved together."""
        saved = self.file.setting("corpus")
        if saved is None:
            return None
        places = [Path(saved["path"]), (self.path.resolve().parent / saved["relative"]).resolve()]
        return Corpus(next((place for place in places if place.exists()), places[0]), Columns(**saved["columns"]))

    def required_corpus(self, given: Path | None = None) -> Corpus:
        """The corpus that was given, or else the file's own."""
        saved = self.corpus
        if given is not None:
            return Corpus(given, saved.columns if saved else Columns())
        if saved is None or not saved.path.exists():
            where = f"is no longer at {saved.path}" if saved else "is not recorded"
            raise QaeError(f"The corpus of {self.path} {where}. Say where it is with --corpus.")
        return saved

    def use_corpus(self, corpus: Corpus) -> None:
        path = corpus.path.resolve()
        relative = os.path.relpath(path, self.path.resolve().parent)
        self.file.set_setting("corpus", {"path": str(path), "relative": relative, "columns": asdict(corpus.columns)})

    def with_saved_columns(self, corpus: Corpus) -> Corpus:
        """Columns named once need not be named again for the same corpus."""
        saved = self.corpus
        if saved is None or saved.path != corpus.path.resolve():
            return corpus
        named = {kind: name for kind, name in asdict(corpus.columns).items() if name}
        return Corpus(corpus.path, Columns(**asdict(saved.columns) | named))

    @contextmanager
    def _action(self, label: str) -> Iterator[Edit]:
        with self.file.edit(label) as edit:
            yield edit
        self._reload(label if edit.changes else "Nothing changed")

    def _reload(self, what: str) -> None:
        self.state, self.last_action = Curation.from_tables(self.file.tables()), what

    def undo(self) -> None:
        label = self.file.undo()
        self._reload(f"Undone: {label}" if label else "Nothing to undo")

    def redo(self) -> None:
        label = self.file.redo()
        self._reload(f"Redone: {label}" if label else "Nothing to redo")

    def _name(self, type_id: int) -> str:
        return self.state.type(type_id).name

    def add_type(self, name: str, keywords: Iterable[str] = ()) -> int:
        with self._action(f"Added the type {one_line(name)}") as edit:
            type_id = _new_type(edit, name)
            _add_keywords(edit, type_id, keywords)
        return type_id

    def import_types(self, definitions: Sequence[EventType]) -> None:
        """Adds to the types of the same name, and takes nothing away. Empty roles leave a type's as they are."""
        with self._action(f"Imported {len(definitions)} types") as edit:
            for definition in definitions:
                existing = _named(edit, definition.name)
                type_id = existing["id"] if existing else _new_type(edit, definition.name)
                _describe(edit, type_id, definition.description or None, definition.roles or None)
                _add_keywords(edit, type_id, definition.keywords)

    def rename_type(self, type_id: int, name: str) -> None:
        with self._action(f"Renamed {self._name(type_id)} to {one_line(name)}") as edit:
            edit.put("types", _type_row(edit, type_id) | {"name": _free_name(edit, name, type_id)})

    def describe_type(self, type_id: int, description: str | None = None, roles: Sequence[str] | None = None) -> None:
        with self._action(f"Set the {'description' if roles is None else 'roles'} of {self._name(type_id)}") as edit:
            _describe(edit, type_id, description, roles)

    def delete_type(self, type_id: int) -> None:
        with self._action(f"Deleted the type {self._name(type_id)}") as edit:
            _delete_type(edit, type_id)

    def merge_types(self, source: int, target: int) -> None:
        """A trigger of either is a trigger of the merged type, so where judgements differ, yes wins."""
        if source == target:
            raise QaeError("A type cannot be merged into itself.")
        old, new = self.state.type(source).definition, self.state.type(target).definition
        with self._action(f"Merged {old.name} into {new.name}") as edit:
            _add_keywords(edit, target, old.keywords)
            _describe(edit, target, new.description or old.description, (*new.roles, *old.roles))
            for row in edit.find("judgements", type_id=source):
                others = _overlapping(edit, row | {"type_id": target})
                if not others or row["accepted"] > max(other["accepted"] for other in others):
                    _put_judgement(edit, row | {"type_id": target})
            _delete_type(edit, source, merged_into=target)

    def add_keywords(self, type_id: int, keywords: Sequence[str]) -> None:
        with self._action(f"Added {', '.join(map(one_line, keywords))} to {self._name(type_id)}") as edit:
            _add_keywords(edit, type_id, keywords)

    def reject_keyword(self, type_id: int, keyword: str) -> None:
        """Turn down a suggestion, or remove a keyword with the snippets that were accepted under it."""
        verb = "Removed" if keyword in self.state.type(type_id).keywords else "Rejected"
        before = len(self.state.judgements)
        with self._action(f"{verb} {keyword} from {self._name(type_id)}") as edit:
            if edit.delete("keywords", type_id=type_id, text=keyword):
                for row in self._judgements_under(edit, type_id, keyword):
                    if row["accepted"]:
                        edit.delete("judgements", **_key(row))
            edit.put("rejected_keywords", {"type_id": type_id, "text": keyword})
        if gone := before - len(self.state.judgements):
            self.last_action += f", with {gone} accepted snippets. u brings them back"

    def move_keyword(self, source: int, keyword: str, target: int) -> None:
        """Its judgements go with it, except where the other type has its own."""
        with self._action(f"Moved {keyword} from {self._name(source)} to {self._name(target)}") as edit:
            edit.delete("keywords", type_id=source, text=keyword)
            _add_keywords(edit, target, [keyword])
            for row in self._judgements_under(edit, source, keyword):
                edit.delete("judgements", **_key(row))
                if not _overlapping(edit, row | {"type_id": target}):
                    edit.put("judgements", row | {"type_id": target})

    def _judgements_under(self, edit: Edit, type_id: int, keyword: str) -> list[Row]:
        curated = self.state.type(type_id)
        matcher = KeywordMatcher([curated.definition])
        return [
            row
            for snippet in (judgement.snippet for judgement in curated.judgements)
            if any(hit.keyword == keyword and hit.span.overlaps(snippet.span) for hit in matcher.hits(snippet.words))
            for row in edit.find("judgements", **_place(type_id, snippet))
        ]

    def judge(
        self, type_id: int, snippet: Snippet, accepted: bool, arguments: Sequence[ArgumentLabel] | None = None
    ) -> None:
        """Replaces any judgement that the snippet overlaps. Argument labels stay unless new ones are given."""
        verb = "Set the arguments of" if arguments is not None else "Accepted" if accepted else "Rejected"
        with self._action(f"{verb} “{snippet.trigger}” as {self._name(type_id)}") as edit:
            _judge(edit, type_id, snippet, accepted, arguments)

    def clear_judgement(self, type_id: int, snippet: Snippet) -> None:
        with self._action(f"Cleared the judgement of “{snippet.trigger}” as {self._name(type_id)}") as edit:
            for row in _overlapping(edit, _place(type_id, snippet)):
                edit.delete("judgements", **_key(row))

    def move_snippet(self, source: int, snippet: Snippet, target: int) -> None:
        earlier = self.state.type(source).judgement(snippet)
        with self._action(f"Moved “{snippet.trigger}” from {self._name(source)} to {self._name(target)}") as edit:
            _judge(edit, source, snippet, False, None)
            _judge(edit, target, snippet, True, earlier.arguments if earlier else None)

    def audit_prediction(
        self,
        passed: Sequence[Snippet],
        type_id: int,
        snippet: Snippet,
        accepted: bool,
        arguments: Sequence[ArgumentLabel] | None = None,
    ) -> None:
        """`passed` are the sample's sentences up to this one, in which the model found nothing more to ask."""
        with self._action(f"Audited “{snippet.trigger}” as {self._name(type_id)}") as edit:
            for sentence in (*passed, snippet):
                _add_to_audit(edit, sentence, ())
            _judge(edit, type_id, snippet, accepted, arguments)

    def audit_sentence(self, sentence: Snippet, triggers: Sequence[tuple[int, Snippet]]) -> None:
        """The sentence was read in full, and these are all its triggers."""
        with self._action(f"Audited a sentence with {len(triggers)} events") as edit:
            _add_to_audit(edit, sentence, [curated.id for curated in self.state.types])
            kept = [_place(type_id, snippet) for type_id, snippet in triggers]
            for row in edit.find("judgements", sentence=sentence_key(sentence.text)):
                if _key(row) not in kept:
                    edit.put("judgements", row | {"accepted": 0})
            for type_id, snippet in triggers:
                _judge(edit, type_id, snippet, True, None)


def _named(edit: Edit, name: str) -> Row | None:
    return next((row for row in edit.find("types") if row["name"].casefold() == one_line(name).casefold()), None)


def _type_row(edit: Edit, type_id: int) -> Row:
    for row in edit.find("types", id=type_id):
        return row
    raise QaeError("That type has been deleted.")


def _free_name(edit: Edit, name: str, own_id: int | None = None) -> str:
    name = one_line(name)
    if not terms(name) or len(name) > _MAX_NAME:
        raise QaeError(f"A type's name needs a letter or digit, and at most {_MAX_NAME} characters.")
    if (other := _named(edit, name)) and other["id"] != own_id:
        raise QaeError(f"There is already a type called {other['name']}. Choose another name, or merge them.")
    return name


def _new_type(edit: Edit, name: str) -> int:
    type_id, roles = edit.next_number("types", "id"), json.dumps(GENERIC_ROLES)
    edit.put("types", {"id": type_id, "name": _free_name(edit, name), "description": "", "roles": roles})
    return type_id


def _describe(edit: Edit, type_id: int, description: str | None, roles: Sequence[str] | None) -> None:
    row = _type_row(edit, type_id)
    if description is not None:
        row["description"] = one_line(description)
    if roles is not None:
        distinct: dict[str, str] = {}
        for role in filter(terms, map(one_line, roles)):
            distinct.setdefault(role.casefold(), role.capitalize() if role.capitalize() in GENERIC_ROLES else role)
        if len(distinct) > _MAX_ROLES or any(len(role) > _MAX_NAME for role in distinct):
            raise QaeError(f"A type has at most {_MAX_ROLES} roles, of at most {_MAX_NAME} characters each.")
        row["roles"] = json.dumps(list(distinct.values()) or GENERIC_ROLES)
    edit.put("types", row)


def _delete_type(edit: Edit, type_id: int, merged_into: int | None = None) -> None:
    for table in ("keywords", "rejected_keywords", "judgements"):
        edit.delete(table, type_id=type_id)
    for row in edit.find("audit_sentences"):
        # A later type may get this id. And a merged type was read for only where both halves were.
        read_for = set(json.loads(row["read_for"]))
        read_for -= {type_id} if type_id in read_for else {merged_into}
        edit.put("audit_sentences", row | {"read_for": json.dumps(sorted(read_for))})
    edit.delete("types", id=type_id)


def _add_keywords(edit: Edit, type_id: int, keywords: Iterable[str]) -> None:
    known = {folded(row["text"]) for row in edit.find("keywords", type_id=type_id)}
    rejected = {folded(row["text"]): row["text"] for row in edit.find("rejected_keywords", type_id=type_id)}
    for keyword in filter(None, map(one_line, keywords)):
        if not 0 < len(terms(keyword)) <= _MAX_KEYWORD_WORDS or len(keyword) > _MAX_NAME:
            raise QaeError(f"A keyword has 1 to {_MAX_KEYWORD_WORDS} words, unlike {keyword[:60]!r}.")
        if (key := folded(keyword)) not in known:
            known.add(key)
            position = edit.next_number("keywords", "position")
            edit.put("keywords", {"type_id": type_id, "text": keyword.lower(), "position": position})
            edit.delete("rejected_keywords", type_id=type_id, text=rejected.get(key))


def _place(type_id: int, snippet: Snippet) -> Row:
    return {"type_id": type_id, "sentence": sentence_key(snippet.text), "start": snippet.start, "end": snippet.end}


def _key(row: Row) -> dict[str, Any]:
    return {column: row[column] for column in ("type_id", "sentence", "start", "end")}


def _overlapping(edit: Edit, place: Row) -> list[Row]:
    rows = edit.find("judgements", type_id=place["type_id"], sentence=place["sentence"])
    return [row for row in rows if row["start"] < place["end"] and place["start"] < row["end"]]


def _put_judgement(edit: Edit, row: Row) -> None:
    for other in _overlapping(edit, row):
        edit.delete("judgements", **_key(other))
        row = row | {"arguments": row["arguments"] or other["arguments"]}
    edit.put("judgements", row)


def _keep_sentence(edit: Edit, snippet: Snippet) -> str:
    key = sentence_key(snippet.text)
    if not edit.find("sentences", key=key):
        edit.put("sentences", {"key": key, "doc_id": snippet.doc_id, "text": snippet.text})
    return key


def _judge(
    edit: Edit, type_id: int, snippet: Snippet, accepted: bool, arguments: Sequence[ArgumentLabel] | None
) -> None:
    _keep_sentence(edit, snippet)
    verdict = {
        "accepted": int(accepted),
        "arguments": None if arguments is None else json.dumps(list(arguments)),
        "position": edit.next_number("judgements", "position"),
    }
    _put_judgement(edit, _place(type_id, snippet) | verdict)


def _add_to_audit(edit: Edit, sentence: Snippet, read_for: Sequence[int]) -> None:
    key = _keep_sentence(edit, sentence)
    fresh: Row = {"sentence": key, "position": edit.next_number("audit_sentences", "position"), "read_for": "[]"}
    row = next(iter(edit.find("audit_sentences", sentence=key)), fresh)
    edit.put("audit_sentences", row | {"read_for": json.dumps(sorted({*json.loads(row["read_for"]), *read_for}))})
