"""ACE 2005 (.apf.xml beside .sgm) and Rich ERE (.rich_ere.xml with its source)."""

import re
from pathlib import Path
from typing import Any

from defusedxml import ElementTree

from qae.datasets.alignment import Aligner, CharacterEvent, Mention
from qae.errors import QaeError
from qae.records import Sentence
from qae.text.decoding import read_text

_TAG = re.compile(r"<[^<>]*>")
# ERE runs its labels together. A query needs the words, and ACE's spelling keeps shared types shared.
_ERE_SPELLINGS = """Arrest-Jail Charge-Indict Declare-Bankruptcy End-Org End-Position Merge-Org
    Release-Parole Start-Org Start-Position Transfer-Money Transfer-Ownership Transport-Artifact
    Transport-Person Trial-Hearing Be-Born"""
_ERE_LABELS = {label.replace("-", "").lower(): label for label in _ERE_SPELLINGS.split()}


def read(path: Path, aligner: Aligner) -> list[Sentence] | None:
    """None for XML that holds no annotation, such as ERE's source files."""
    content = read_text(path)
    if re.search(r"<source_file\b", content):
        return _ace(path, ElementTree.fromstring(content), aligner)
    if re.search(r"<deft_ere\b", content):
        return _ere(path, ElementTree.fromstring(content), aligner)
    return None


def _ace(path: Path, root: Any, aligner: Aligner) -> list[Sentence]:
    doc_id = re.sub(r"(\.apf)?\.xml$", "", path.name)
    source = path.with_name(f"{doc_id}.sgm")
    if not source.is_file():
        raise QaeError(f"its text, {source.name}, is missing")

    def mention(label: str, node: Any) -> Mention:
        # The text keeps "&amp;" as it is, and its ends are inclusive.
        start, end = int(node.get("START")), int(node.get("END")) + 1
        said = node.text or ""
        return Mention(label, start, end, said if len(said) == end - start else said.replace("&", "&amp;"))

    entities = {
        node.get("ID"): mention(parent.get("TYPE", "Time"), node.find(f"{part}/charseq"))
        for kind, part in (("entity", "head"), ("value", "extent"), ("timex2", "extent"))
        for parent in root.iter(kind)
        for node in parent.iter(f"{kind}_mention")
    }
    events = [
        CharacterEvent(
            mention(f"{event.get('TYPE')}:{event.get('SUBTYPE')}", node.find("anchor/charseq")),
            [
                (entities.get(a.get("REFID")) or mention("", a.find("extent/charseq")))._replace(label=a.get("ROLE"))
                for a in node.iter("event_mention_argument")
            ],
        )
        for event in root.iter("event")
        for node in event.iter("event_mention")
    ]
    return aligner.document(doc_id, _TAG.sub("", read_text(source)), events, entities.values())


def _ere(path: Path, root: Any, aligner: Aligner) -> list[Sentence]:
    doc_id = re.sub(r"(\.rich_ere)?\.xml$", "", path.name)
    # Tags count towards the offsets, so they are blanked, not removed.
    text = _TAG.sub(lambda tag: "\n" * len(tag[0]), read_text(_ere_source(path, doc_id, root.get("doc_id"))))

    def mention(label: str, node: Any) -> Mention:
        start = int(node.get("offset"))
        said = node.findtext("mention_text") or node.text or ""
        return Mention(label, start, start + int(node.get("length")), said)

    def spelled(label: str) -> str:
        return _ERE_LABELS.get(label.lower(), label.capitalize())

    entities = {node.get("id"): mention(node.get("type", "Value"), node) for node in root.iter("filler")}
    for entity in root.iter("entity"):
        for node in entity.iter("entity_mention"):
            head = node.find("nom_head")
            entities[node.get("id")] = mention(entity.get("type"), node if head is None else head)

    def argument(node: Any) -> Mention:
        cited = entities.get(node.get("entity_mention_id") or node.get("filler_id"), Mention("", -1, -1, "?"))
        return cited._replace(label=spelled(node.get("role")))

    events = [
        CharacterEvent(
            mention(f"{spelled(node.get('type'))}:{spelled(node.get('subtype'))}", node.find("trigger")),
            [argument(a) for a in node.iter("em_arg")],
            node.get("realis", ""),
        )
        for node in root.iter("event_mention")
    ]
    return aligner.document(doc_id, text, events, entities.values())


def _ere_source(path: Path, *names: str | None) -> Path:
    """The source lies beside the annotation, or in a `source` folder up to three levels above it."""
    for folder in (path.parent, *(parent / "source" for parent in path.resolve().parents[:4])):
        for name in filter(None, names):
            for found in sorted(folder.rglob(f"{name}.*")):
                if found.is_file() and "rich_ere" not in found.name:
                    return found
    raise QaeError("its source text is neither beside it nor in a `source` folder above it")
