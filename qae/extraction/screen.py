"""A cheap screen that spares the encoder sentences in which no word looks like a trigger on its own."""

from collections.abc import Sequence

from qae.extraction.extractor import Detect
from qae.records import Event, EventType, Words
from qae.text.keywords import KeywordMatcher
from qae.text.stopwords import is_content

FLOOR = 0.06


def screened(detect: Detect, lenient: Detect, types: Sequence[EventType]) -> Detect:
    """`lenient` is the same detector with FLOOR as its threshold. It sees each distinct word once, out of context."""
    passes: dict[str, bool] = {}
    matcher = KeywordMatcher(types)

    def run(sentences: Sequence[Words]) -> list[list[Event]]:
        lowered = [[word.lower() for word in words if is_content(word)] for words in sentences]
        new = sorted({word for words in lowered for word in words} - passes.keys())
        passes.update(zip(new, map(bool, lenient([(word,) for word in new])), strict=True))
        kept = [n for n, words in enumerate(lowered) if any(map(passes.get, words)) or matcher.hits(sentences[n])]
        found = dict(zip(kept, detect([sentences[n] for n in kept]), strict=True))
        return [found.get(n, []) for n in range(len(sentences))]

    return run
