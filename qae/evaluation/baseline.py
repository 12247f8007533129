"""The keyword baseline that stands beside every model's score."""

from collections.abc import Sequence
from pathlib import Path

from qae.curation.types_file import read_types
from qae.datasets.ontology import trigger_rates
from qae.evaluation.metrics import TRIGGER_METRICS, per_type, with_interval
from qae.evaluation.scores import Result
from qae.extraction.choosing import keyword_detector
from qae.records import EventType, Sentence
from qae.text.inflections import lemma

_MIN_RATE = 0.5


def baseline_types(
    names: Sequence[str], keywords: Path | None, curated: Sequence[EventType], train: Sequence[Sentence]
) -> tuple[list[EventType], str]:
    """The keywords for the named types, and where they came from: the first source that there is."""
    if keywords or any(event_type.keywords for event_type in curated):
        given = {t.name.casefold(): t.keywords for t in (read_types(keywords) if keywords else curated)}
        source = f"the keywords in {keywords or 'the curation file'}"
    elif train:
        rates = trigger_rates(train, lemma).items()
        given = {name.casefold(): tuple(t for t, rate, _ in rows if rate >= _MIN_RATE) for name, rows in rates}
        source = f"training lemmas with f_t / f_o of {_MIN_RATE} or more"
    else:
        given, source = {}, "the words of each type's name"
    return [EventType(name, keywords=given.get(name.casefold(), ())) for name in names], source


def baseline_scores(gold: Sequence[Sentence], types: Sequence[EventType], source: str) -> Result:
    predicted = keyword_detector(types)([sentence.words for sentence in gold])
    metrics = {metric: with_interval(metric, gold, predicted) for metric in TRIGGER_METRICS}
    return {"source": source, "metrics": metrics, "per_type": per_type(TRIGGER_METRICS, gold, predicted)}
