"""Reading the open sets that the base model learns from: PropBank, QANom and QA-SRL."""

import csv
import io
import json
import tarfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Any, NamedTuple

from defusedxml import ElementTree

from qae.errors import QaeError
from qae.records import Span, Words
from qae.text.decoding import read_text
from qae.text.inflections import lemma


class Role(NamedTuple):
    function: str
    names: tuple[str, ...]


@dataclass(frozen=True)
class Sense:
    """A PropBank roleset, with the FrameNet frames and VerbNet classes that it is linked to."""

    id: str
    gloss: str
    aliases: tuple[str, ...]
    roles: dict[str, Role]
    frames: frozenset[str]
    classes: frozenset[str]


@dataclass(frozen=True)
class Predicate:
    """PropBank gives a `sense` and labels such as ARG0. The QA sets give a verb and labels such as
    "who agent". `eventive` is false for a noun that looks like an event and is not one.
    """

    span: Span
    verb: str
    sense: str = ""
    arguments: tuple[tuple[str, Span], ...] = ()
    eventive: bool = True


@dataclass(frozen=True)
class Passage:
    words: Words
    predicates: tuple[Predicate, ...]
    tags: tuple[str, ...] = ()


def _members(root: Path, name: str, pattern: str) -> Iterator[tuple[str, str]]:
    """The names and texts of a set's files, from its folder or from an archive of it."""
    archive = root / f"{name}.tar.xz"
    if (root / name).is_dir():
        yield from ((path.name, read_text(path)) for path in sorted((root / name).rglob(pattern)))
    elif archive.is_file():
        with tarfile.open(archive) as tar:
            for member in tar:
                if PurePath(member.name).match(pattern) and (stream := tar.extractfile(member)):
                    yield PurePath(member.name).name, stream.read().decode()
    else:
        raise QaeError(f"{root} has no {name}. Download it: qae data get {name} --out {root}")


def read_frames(root: Path) -> tuple[dict[str, Sense], list[Passage]]:
    """The senses, and their example sentences, each of which has one predicate labelled."""
    senses: dict[str, Sense] = {}
    examples: list[Passage] = []
    for _, text in sorted(_members(root, "propbank-frames", "frames/*.xml")):
        try:
            rolesets = list(ElementTree.fromstring(text).iter("roleset"))
        except SyntaxError:
            continue  # A few frame files are not well formed.
        for node in rolesets:
            sense = senses[node.get("id")] = _sense(node)
            examples += filter(None, (_example(example, sense) for example in node.iter("example")))
    return senses, examples


def _sense(node: Any) -> Sense:
    def linked(resource: str) -> set[str]:
        links = [*node.iter("lexlink"), *node.iter("rolelink")]
        return {link.get("class") for link in links if link.get("resource") == resource and link.get("class")}

    roles = {
        f"ARG{role.get('n')}": Role(
            role.get("f", "").upper(),
            tuple(
                dict.fromkeys(
                    [role.get("descr", "").split(",")[0], *(link.text or "" for link in role.iter("rolelink"))]
                )
            ),
        )
        for role in node.iter("role")
    }
    aliases = [node.get("id").rpartition(".")[0], *(alias.text or "" for alias in node.iter("alias"))]
    return Sense(
        node.get("id"),
        node.get("name", ""),
        tuple(dict.fromkeys(alias.replace("_", " ") for alias in aliases if alias)),
        roles,
        frozenset(linked("FrameNet")),
        frozenset(name.split("-")[0] for name in linked("VerbNet")),
    )


def _example(node: Any, sense: Sense) -> Passage | None:
    words, relation = tuple((node.findtext("text") or "").split()), node.find("propbank/rel")
    try:
        at = int(relation.get("relloc").split()[0])
        arguments = tuple((a.get("type"), Span(int(a.get("start")), int(a.get("end")) + 1)) for a in node.iter("arg"))
    except (AttributeError, TypeError, ValueError, IndexError):
        return None  # Some examples have no offsets.
    whole = Span(0, len(words))
    if not all(span.within(whole) for span in (Span(at, at + 1), *(span for _, span in arguments))):
        return None
    # Treebank traces, such as *trace* and *-1, are not text.
    if len(words) < 6 or any("*" in word for word in words):
        return None
    return Passage(words, (Predicate(Span(at, at + 1), sense.aliases[0], sense.id, arguments),))


def read_ewt(root: Path) -> list[Passage]:
    """PropBank's labels on the words of the UD treebank. Sentences on which the two disagree are left out."""

    def sentences(text: str) -> list[list[list[str]]]:
        blocks = [[row for row in block.split("\n") if row and row[0] != "#"] for block in text.split("\n\n")]
        return [[row.split() for row in block] for block in blocks if block]

    texts = {name.removesuffix(".conllu"): text for name, text in _members(root, "propbank-ewt", "*.xml.conllu")}
    passages = []
    for name, labels in sorted(_members(root, "propbank-ewt", "*.xml.gold_skel")):
        tokens = sentences(texts.get(name.removesuffix(".gold_skel"), ""))
        for rows, conllu in zip(sentences(labels), tokens, strict=False):
            words = tuple(row[1] for row in conllu if row[0].isdigit())
            if len(words) == len(rows):
                passages.append(Passage(words, tuple(_predicates(rows)), tuple(row[4] for row in rows)))
    return passages


def _predicates(rows: list[list[str]]) -> Iterator[Predicate]:
    senses = [(at, row[7]) for at, row in enumerate(rows) if row[7] != "-"]
    for column, (at, sense) in enumerate(senses[: len(rows[0]) - 8], start=8):
        spans, label, start = [], "", 0
        for position, row in enumerate(rows):
            if row[column].startswith("("):
                label, start = row[column].strip("(*)"), position
            if row[column].endswith(")"):
                spans.append((label, Span(start, position + 1)))
        trigger = next((span for label, span in spans if label == "V"), Span(at, at + 1))
        verb = sense.rpartition(".")[0].replace("_", " ")
        yield Predicate(trigger, verb, sense, tuple(item for item in spans if item[0] != "V"))


def read_questions(root: Path, part: str) -> list[Passage]:
    """QANom's nouns and QA-SRL's verbs. The part "dev" is QANom's dev file and the sentences that it has."""

    def rows(name: str, pattern: str) -> Iterator[tuple[str, dict[str, str]]]:
        return (
            (file, row) for file, text in _members(root, name, pattern) for row in csv.DictReader(io.StringIO(text))
        )

    words = {row["qasrl_id"]: row["tokens"] for _, row in rows("qasrl-gs", "*.full.csv")}
    answers: dict[str, dict[tuple[int, str, bool], list[tuple[str, Span]]]] = defaultdict(lambda: defaultdict(list))
    held_out = set()
    for file, row in rows("qanom", "annot.*.csv*"):
        words[row["qasrl_id"]] = row["sentence"]
        answers[row["qasrl_id"]][int(row["target_idx"]), row["verb_form"], row["is_verbal"] == "True"] += _answers(row)
        if ".dev." in file and "wikinews" in row["qasrl_id"]:
            held_out.add(row["qasrl_id"])
    for _, row in rows("qasrl-gs", "*.gold.csv"):
        answers[row["qasrl_id"]][int(row["verb_idx"]), lemma(row["verb"]), True] += _answers(row)
    return [
        Passage(
            tuple(words[key].split(" ")),
            tuple(
                Predicate(Span(at, at + 1), verb, "", tuple(found), eventive)
                for (at, verb, eventive), found in predicates.items()
            ),
        )
        for key, predicates in answers.items()
        if key in words and (key in held_out) == (part == "dev")
    ]


def _answers(row: dict[str, str]) -> list[tuple[str, Span]]:
    """Labelled with the question word and, for who and what, the place of the gap in the question."""
    passive = row["is_passive"] == "True"
    if row["wh"] not in ("who", "what"):
        gap = ""
    elif not row["subj"]:
        gap = "patient" if passive else "agent" if row["obj"] else "subject"
    elif row["prep"] and not row["obj2"]:
        gap = "agent" if row["prep"] == "by" and passive else "other"
    else:
        gap = "other" if row["obj"] or passive else "patient"
    ranges = [answer.split(":") for answer in row["answer_range"].split("~!~") if ":" in answer]
    return [(f"{row['wh']} {gap}".strip(), Span(int(start), int(end))) for start, end in ranges]


def geneva_descriptions(root: Path) -> dict[str, str]:
    """The first sentence of each type's definition."""
    return {
        name: next(iter(entry["frames"].values()))["description"].split(". ")[0]
        for _, text in _members(root, "geneva", "event_ontology.json")
        for name, entry in json.loads(text).items()
    }
