"""Reading annotated files, whose format is recognised by content, and their splits."""

import json
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from qae.datasets.alignment import Aligner
from qae.datasets.formats import brat, casie, dygie, jmee, ldc, maven, oneie, rams, wikievents
from qae.errors import QaeError
from qae.records import Sentence
from qae.text.decoding import read_text

SPLITS = ("train", "dev", "test")
_SPLIT_NAMES = {"train": ("train",), "dev": ("dev", "valid", "val", "validation"), "test": ("test",)}
_FORMATS = "OneIE, TextEE, JMEE, DyGIE++, PHEE, CASIE, WikiEvents, RAMS, MAVEN, brat, ACE and Rich ERE"

_Reader = Callable[[dict[str, Any], str, Aligner], Iterator[Sentence]]
# The first format whose keys a record has is taken.
_JSON_FORMATS: list[tuple[set[str], _Reader]] = [
    ({"tokens", "sentences", "event_mentions"}, wikievents.read),
    ({"tokens", "event_mentions"}, oneie.read),
    ({"words", "golden-event-mentions"}, jmee.read),
    ({"sentences", "evt_triggers"}, rams.read),
    ({"sentences", "events"}, dygie.read),
    ({"sentence", "event"}, dygie.read_phee),
    ({"content", "cyberevent"}, casie.read),
    ({"content", "events"}, maven.read),
    ({"content", "candidates"}, maven.read),
]


@dataclass(frozen=True)
class Dataset:
    sentences: tuple[Sentence, ...]
    repaired: int = 0
    dropped: int = 0


def read_data(path: Path) -> Dataset:
    """Every annotated sentence in a file, or under a folder."""
    if not path.exists():
        raise QaeError(f"{path} does not exist. Give an annotated file or a folder of them.")
    files = [path] if path.is_file() else _files_under(path)
    aligner = Aligner()
    sentences = [sentence for file in files for sentence in _read_file(file, aligner, alone=file == path)]
    if not sentences:
        raise QaeError(f"{path} holds no annotated sentences. qae reads {_FORMATS}.")
    return Dataset(tuple(sentences), aligner.repaired, aligner.dropped)


def split_paths(path: Path) -> dict[str, Path]:
    """The files or folders named train, dev and test in a folder."""
    entries = sorted(path.iterdir()) if path.is_dir() else []
    return {
        split: entry
        for split, names in _SPLIT_NAMES.items()
        for entry in reversed(entries)
        if entry.name.lower().split(".")[0] in names and entry.suffix != ".txt"
    }


def read_split(path: Path, split: str) -> Dataset:
    """One split of DATA. Data that has no splits is read whole."""
    found = split_paths(path)
    if found and split not in found:
        raise QaeError(f"{path} has no {split} split, only {', '.join(found)}. Choose one with --split.")
    return read_data(found.get(split, path))


def read_for_training(path: Path) -> tuple[Dataset, Dataset]:
    """Train and dev. Where DATA has no dev split, a tenth of the documents stands in. Test is never opened."""
    found = split_paths(path)
    if found and "train" not in found:
        raise QaeError(f"{path} has no train split, only {', '.join(found)}. Name one file to train on it.")
    train = read_data(found.get("train", path))
    if "dev" in found:
        return train, read_data(found["dev"])
    kept, held = split_by_document(train.sentences, (0.9, 0.1), seed=0)
    return replace(train, sentences=kept), Dataset(held)


def split_by_document(sentences: Sequence[Sentence], shares: Sequence[float], seed: int) -> list[tuple[Sentence, ...]]:
    documents = sorted({sentence.doc_id for sentence in sentences})
    random.Random(seed).shuffle(documents)
    part_of = dict.fromkeys(documents, 0)
    for part, share in enumerate(shares[1:], start=1):
        for _ in range(min(max(share > 0, round(share * len(part_of))), len(documents) - 1)):
            part_of[documents.pop()] = part
    return [tuple(s for s in sentences if part_of[s.doc_id] == part) for part in range(len(shares))]


def _files_under(folder: Path) -> list[Path]:
    files = [
        path
        for path in sorted(folder.rglob("*"))
        if path.is_file() and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    ]
    # ACE holds each document at several stages of annotation. timex2norm is the final one.
    return [path for path in files if "timex2norm" in path.parts] or files


def _read_file(path: Path, aligner: Aligner, alone: bool) -> list[Sentence]:
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    try:
        if suffix == ".ann":
            return brat.read(path, aligner)
        if suffix == ".xml":
            return ldc.read(path, aligner) or []
        if alone or suffix in (".json", ".jsonl", ".jsonlines", ".ndjson"):
            return list(_read_json(path, aligner))
    except QaeError as error:
        raise QaeError(f"Cannot read {path}: {str(error).rpartition(f'{path}: ')[2].rstrip('.')}.") from error
    except (LookupError, TypeError, ValueError, AttributeError, SyntaxError) as error:
        hint = " Offsets must be whole numbers, and texts strings." * isinstance(error, TypeError | AttributeError)
        raise QaeError(f"{path} is malformed ({type(error).__name__}: {error}).{hint}") from error
    return []


def _read_json(path: Path, aligner: Aligner) -> Iterator[Sentence]:
    recognised = False
    for number, record in enumerate(_records(read_text(path)), start=1):
        keys = set(record) if isinstance(record, dict) else set()
        reader = next((read for wanted, read in _JSON_FORMATS if wanted <= keys), None)
        if reader is None:
            if recognised:
                raise QaeError(f"record {number} lacks fields that the records before it have")
            return
        recognised = True
        try:
            yield from reader(record, f"{path.name.split('.')[0]}-{number}", aligner)
        except KeyError as error:
            raise QaeError(f"record {number} lacks the field {error}") from error


def _records(text: str) -> Iterator[Any]:
    """The records of a JSON array, a single object or JSON Lines alike."""
    decoder, position = json.JSONDecoder(), 0
    while position < len(text):
        if text[position].isspace():
            position += 1
            continue
        try:
            value, position = decoder.raw_decode(text, position)
        except json.JSONDecodeError as error:
            raise QaeError(f"line {error.lineno} is not JSON ({error.msg}). qae reads {_FORMATS}") from error
        yield from value if isinstance(value, list) else [value]
