"""Splitting annotated data by document, at random or by lists that the user supplies."""

import re
from collections.abc import Sequence
from pathlib import Path

from qae.datasets.reading import SPLITS, split_by_document
from qae.datasets.writing import refuse_existing, write_textee
from qae.errors import QaeError
from qae.files import replacing
from qae.records import Sentence
from qae.text.decoding import read_text


def at_random(sentences: Sequence[Sentence], dev: float, test: float, seed: int) -> dict[str, tuple[Sentence, ...]]:
    if dev + test >= 1 or len({sentence.doc_id for sentence in sentences}) < len(SPLITS):
        raise QaeError("A split needs three documents or more, and --dev and --test that add up to less than 1.")
    return dict(zip(SPLITS, split_by_document(sentences, (1 - dev - test, dev, test), seed), strict=True))


def by_lists(sentences: Sequence[Sentence], folder: Path) -> dict[str, tuple[Sentence, ...]]:
    """`folder` has train*, dev* and test* files with a document a line, as OneIE's and DyGIE++'s lists do."""
    known = {sentence.doc_id for sentence in sentences}
    split_of: dict[str, str] = {}
    for split in SPLITS:
        path = min(folder.glob(f"{split}*"), default=None)
        if path is None:
            raise QaeError(f"{folder} has no list whose name starts with {split}, such as {split}.doc.txt.")
        for line in filter(None, map(str.strip, read_text(path).splitlines())):
            doc_id = line if line in known else re.sub(r".*[/\\]|\.(sgm|apf\.xml|rich_ere\.xml|xml|txt)$", "", line)
            if doc_id not in known:
                raise QaeError(f"{path} lists {line}, which is not in the data.")
            if split_of.setdefault(doc_id, split) != split:
                raise QaeError(f"{doc_id} is listed in both {split_of[doc_id]} and {split}.")
    return {split: tuple(s for s in sentences if split_of.get(s.doc_id) == split) for split in SPLITS}


def write_splits(splits: dict[str, tuple[Sentence, ...]], out: Path) -> None:
    refuse_existing(out)
    with replacing(out) as folder:
        for split, sentences in splits.items():
            write_textee(sentences, folder / f"{split}.json")
