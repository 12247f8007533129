"""WordNet: finding a copy, and the words that it relates to a keyword."""

import os
import shutil
import sys
import warnings
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from qae.errors import QaeError
from qae.files import cache_folder, replacing
from qae.text.keywords import folded

MISSING = "WordNet was not found and could not be downloaded. Install it: apt-get install wordnet-base"
_EVENT_ROOTS = {"event.n.01", "process.n.06", "state.n.02", "phenomenon.n.01", "communication.n.02"}
_MAX_SENSES = 12
_LEXICOGRAPHER_FILES = 45


@dataclass(frozen=True)
class Sense:
    gloss: str
    related: tuple[str, ...]
    """Its synonyms, derived forms and hyponyms."""


def senses(keyword: str) -> list[Sense]:
    """The senses that could be events, commonest first within nouns and within verbs."""
    found = [s for s in reader().synsets(folded(keyword).replace(" ", "_")) if _is_event(s)]
    found = sorted(found, key=lambda synset: [s for s in found if s.pos() == synset.pos()].index(synset))
    return [
        Sense(f"{', '.join(synset.lemma_names()[:4])}: {synset.definition()}".replace("_", " "), _related(synset))
        for synset in found[:_MAX_SENSES]
    ]


def _is_event(synset: Any) -> bool:
    ancestors = (ancestor.name() for path in synset.hypernym_paths() for ancestor in path)
    return bool(synset.pos() == "v" or (synset.pos() == "n" and _EVENT_ROOTS.intersection(ancestors)))


def _related(synset: Any) -> tuple[str, ...]:
    hyponyms = sorted(synset.hyponyms())
    near = [synset, *hyponyms, *sorted(lower for hyponym in hyponyms for lower in hyponym.hyponyms())]
    derived = [
        form for own in synset.lemmas() for form in own.derivationally_related_forms() if _is_event(form.synset())
    ]
    names = [*(name for related in near for name in related.lemma_names()), *(form.name() for form in derived)]
    return tuple(dict.fromkeys(name.replace("_", " ") for name in names if name.islower()))


@cache
def reader(download: bool = True) -> Any:
    """From NLTK's data path, else a system install, else downloaded by nltk. Keep it on one thread."""
    import nltk
    from nltk.corpus.reader.wordnet import WordNetCorpusReader

    class Reader(WordNetCorpusReader):  # type: ignore[misc]
        def map_wn(self, version: str = "wordnet") -> None:
            """Mapping to other WordNet versions needs files that a system install lacks."""

    def found() -> Any:
        for name in ("corpora/wordnet", "corpora/wordnet.zip/wordnet/"):
            try:
                with warnings.catch_warnings(action="ignore"):  # It warns that it has no other languages.
                    return Reader(nltk.data.find(name), None)
            except (LookupError, OSError):
                continue
        return None

    private = cache_folder() / "nltk_data"
    nltk.data.path.append(str(private))
    wordnet = found()
    if wordnet is None and (
        _copy_system_install(private / "corpora" / "wordnet")
        or (download and nltk.download("wordnet", download_dir=str(private), quiet=True, print_error_to=sys.stderr))
    ):
        wordnet = found()
    if wordnet is None:
        raise QaeError(MISSING)
    return wordnet


def _copy_system_install(target: Path) -> bool:
    """nltk refuses linked or group-writable files, and wants a `lexnames` file that Debian's package lacks."""
    places = [
        os.environ.get("WNSEARCHDIR"),
        f"{sys.prefix}/share/wordnet",
        "/usr/share/wordnet",
        "/usr/local/WordNet-3.0/dict",
    ]
    source = next((Path(place) for place in places if place and Path(place, "data.verb").is_file()), None)
    if source is None:
        return False
    target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with replacing(target) as fresh:
        fresh.mkdir(mode=0o700)
        # qae never asks for these names, only that there be enough of them.
        (fresh / "lexnames").write_text("".join(f"{n:02} file{n} 0\n" for n in range(_LEXICOGRAPHER_FILES)))
        for path in filter(Path.is_file, source.iterdir()):
            shutil.copyfile(path, fresh / path.name)
        for path in fresh.iterdir():
            path.chmod(0o600)
    return True
