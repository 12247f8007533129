"""A cheap screen that spares the encoder sentences in which no word looks like a trigger on its own."""

from collections.abc import Sequence

from qae.extraction.extractor import Detect
from qae.models.model import EventModel
from qae.records import Event, EventType, Words
from qae.text.keywords import KeywordMatcher
from qae.text.stopwords import is_content

_FLOOR = 0.002


def screened(detect: Detect, model: EventModel, types: Sequence[EventType]) -> Detect:
    """Each distinct word is scored once, out of context. That costs some recall: see docs/results.md."""
    passes: dict[str, bool] = {}
    matcher = KeywordMatcher(types)

    def run(sentences: Sequence[Words]) -> list[list[Event]]:
        assert model.triggers is not None
        lowered = [[word.lower() for word in words if is_content(word)] for words in sentences]
        new = sorted({word for words in lowered for word in words} - passes.keys())
        for word, scores in zip(new, model.triggers.score([(word,) for word in new], types), strict=True):
            passes[word] = bool(scores.probabilities.max() >= _FLOOR or matcher.hits((word,)))
        kept = [n for n, words in enumerate(lowered) if any(passes[word] for word in words)]
        found = dict(zip(kept, detect([sentences[n] for n in kept]), strict=True))
        return [found.get(n, []) for n in range(len(sentences))]

    return run
