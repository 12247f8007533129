"""A model folder's manifest: what the model is and how it was trained. Reading it does not load torch."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from qae.errors import QaeError
from qae.models.options import Ablation, Arch, Design
from qae.records import EventType, Words

FORMAT = 1
MANIFEST = "manifest.json"


@dataclass(frozen=True, kw_only=True)
class Manifest:
    design: Design = field(default_factory=Design)
    encoder: str
    types: tuple[EventType, ...] = ()
    trigger_threshold: float = 0.5
    argument_threshold: float = 0.5
    seed: int = 0
    options: Mapping[str, Any] = field(default_factory=dict)
    data: tuple[str, ...] = ()
    """The annotated data that it was trained on."""
    curation: str = ""
    """The fingerprint of the curation file that it was trained on."""
    inherited_types: tuple[str, ...] = ()
    """Types that the base model was trained on, if this is it or started from it."""
    sentence_hashes: frozenset[str] = frozenset()

    def write(self, folder: Path) -> None:
        content = {"format": FORMAT, **asdict(self), "sentence_hashes": sorted(self.sentence_hashes)}
        (folder / MANIFEST).write_text(json.dumps(content, indent=1), encoding="utf-8")


def sentence_hash(words: Words) -> str:
    """The same for a sentence however it was tokenized."""
    letters = "".join(filter(str.isalnum, "".join(words).lower()))
    return hashlib.blake2b(letters.encode(), digest_size=6).hexdigest()


def read_manifest(folder: Path) -> Manifest:
    if not (folder / MANIFEST).is_file():
        raise QaeError(f"{folder} is not a qae model: it has no {MANIFEST}. `qae train` makes one.")
    try:
        content = json.loads((folder / MANIFEST).read_text(encoding="utf-8"))
        if content.pop("format") > FORMAT:
            raise QaeError(f"{folder} was written by a newer qae. Upgrade qae to use it.")
        design = _with_tuples(content["design"])
        design |= {"arch": Arch(design["arch"]), "without": tuple(map(Ablation, design["without"]))}
        parsed: dict[str, Any] = {
            "design": Design(**design),
            "types": tuple(EventType(**_with_tuples(item)) for item in content["types"]),
            "sentence_hashes": frozenset(content["sentence_hashes"]),
        }
        return Manifest(**_with_tuples(content) | parsed)
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise QaeError(f"{folder / MANIFEST} is damaged ({error}). Copy or train the model again.") from error


def check_replaceable(folder: Path) -> None:
    """Other programs write a manifest.json too, so it has to read as ours."""
    try:
        if folder.is_file() or (folder.exists() and any(folder.iterdir())):
            read_manifest(folder)
    except QaeError as error:
        raise QaeError(
            f"{folder} exists and is not a qae model, so it will not be replaced. Choose another --out."
        ) from error


def _with_tuples(content: dict[str, Any]) -> dict[str, Any]:
    return {key: tuple(value) if isinstance(value, list) else value for key, value in content.items()}
