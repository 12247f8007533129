"""Lemmas and inflections, from LemmInflect's dictionary, and from its rules for new words."""

from functools import lru_cache

import lemminflect


@lru_cache(maxsize=100_000)
def lemma(word: str) -> str:
    """The one form under which a word is listed. Nouns in -ing, such as "shooting", stand for themselves."""
    word = word.lower()
    known = lemminflect.getAllLemmas(word)
    if not known:
        return _unlisted_lemma(word)
    for part in ("NOUN", "VERB") if word.endswith(("ing", "ings")) else ("VERB", "NOUN"):
        if part in known:
            return word if word in known[part] else str(known[part][0])
    return word


@lru_cache(maxsize=100_000)
def forms(word: str) -> frozenset[str]:
    """Every inflection that a keyword's word matches, itself included."""
    word = word.lower()
    base = lemma(word)
    found = {word, base}
    if base.isascii() and base.isalpha() and len(base) > 1:
        tables = [lemminflect.getAllInflections(base)]
        if not tables[0]:
            tables = [lemminflect.getAllInflectionsOOV(base, part) for part in ("NOUN", "VERB")]
        elif "NN" in tables[0] and "VB" not in tables[0] and not base.endswith("ing"):
            # The dictionary lacks some verbs that news uses ("to tweet", "to spam").
            regular = lemminflect.getAllInflectionsOOV(base, "VERB").values()
            found.update(f for group in regular for f in group if not lemminflect.getAllLemmas(f))
        found.update(form for table in tables for group in table.values() for form in group)
    return frozenset(found)


def names_an_action(word: str) -> bool:
    """Whether a word can be a noun or a verb. Words too new for the dictionary can."""
    known = lemminflect.getAllLemmas(word.lower())
    return not known or "NOUN" in known or "VERB" in known


def can_be_verb(word: str) -> bool:
    return "VERB" in lemminflect.getAllLemmas(word.lower())


@lru_cache(maxsize=10_000)
def split_compound(word: str) -> str:
    """Labels run words together: "databreach" gives "data breach". Other words stay as they are."""
    if len(word) < 30 and not lemminflect.getAllLemmas(word):
        for cut in range(len(word) - 4, 3, -1):
            if lemminflect.getAllLemmas(word[:cut]) and lemminflect.getAllLemmas(word[cut:]):
                return f"{word[:cut]} {word[cut:]}"
    return word


def _unlisted_lemma(word: str) -> str:
    if len(word) > 4 and word.isascii() and word.isalpha():
        if word.endswith("s") and not word.endswith(("ss", "us", "is")):
            return str(lemminflect.getAllLemmasOOV(word, "NOUN")["NOUN"][0])
        if word.endswith("ed"):
            return str(lemminflect.getAllLemmasOOV(word, "VERB")["VERB"][0])
    return word
