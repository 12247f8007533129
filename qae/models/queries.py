"""Event types as natural-language queries."""

import random

from qae.records import EventType, Words, type_words
from qae.text.inflections import split_compound
from qae.text.tokens import tokenize

_MAX_KEYWORDS = 8


def type_query(event_type: EventType) -> Words:
    """The name, then keywords or prototype triggers, then the description."""
    name = " ".join(map(split_compound, type_words(event_type.name).split()))
    parts = [name, *event_type.keywords[:_MAX_KEYWORDS], event_type.description]
    return tokenize(" ".join(parts)).words or (event_type.name,)


def drawn_query(event_type: EventType, rng: random.Random) -> Words:
    """A query for training, with some of the keywords, so that the model also works from a name alone."""
    count = rng.randint(0, min(len(event_type.keywords), _MAX_KEYWORDS))
    description = event_type.description if rng.random() < 0.5 else ""
    return type_query(EventType(event_type.name, description, tuple(rng.sample(event_type.keywords, count))))
