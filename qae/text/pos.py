"""Part-of-speech tags, from nltk's perceptron tagger with weights trained on PropBank's EWT text."""

import gzip
import json
import random
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from qae.records import Words

WEIGHTS = Path(__file__).with_name("pos-weights.json.gz")
_PENN = """XX $ '' , -LRB- -RRB- . : ADD AFX CC CD DT EX FW GW HYPH IN JJ JJR JJS LS MD NFP NN NNP NNPS NNS PDT
    POS PRP PRP$ RB RBR RBS RP SYM TO UH VB VBD VBG VBN VBP VBZ WDT WP WP$ WRB ``"""
TAGS = tuple(_PENN.split())
# Smaller weights are nine tenths of the file and change few tags.
_MIN_WEIGHT = 0.3


@cache
def _tagger() -> Any:
    from nltk.tag.perceptron import PerceptronTagger

    tagger = PerceptronTagger(load=False)
    tagger.model.weights, tagger.tagdict = json.loads(gzip.decompress(WEIGHTS.read_bytes()))
    tagger.classes = tagger.model.classes = set(TAGS)
    return tagger


@lru_cache(maxsize=20_000)
def tag(words: Words) -> tuple[str, ...]:
    return tuple(found for _, found in _tagger().tag([word or "-" for word in words]))


def train(sentences: Sequence[Sequence[tuple[str, str]]], out: Path = WEIGHTS) -> None:
    from nltk.tag.perceptron import PerceptronTagger

    random.seed(0)  # nltk shuffles with the global generator.
    tagger = PerceptronTagger(load=False)
    tagger.train([[(word, t if t in TAGS else "XX") for word, t in sentence] for sentence in sentences], nr_iter=4)
    weights = {
        feature: kept
        for feature, table in tagger.model.weights.items()
        if (kept := {t: round(w, 1) for t, w in table.items() if abs(w) >= _MIN_WEIGHT})
    }
    content = json.dumps([weights, tagger.tagdict], separators=(",", ":"), sort_keys=True)
    out.write_bytes(gzip.compress(content.encode(), mtime=0))
