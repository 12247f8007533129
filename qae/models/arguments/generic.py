"""Tidying the base model's generic arguments, so that one participant or place is listed once."""

from collections.abc import Sequence

from qae.records import Argument, Words

_PEOPLE = ("Actor", "Agent", "Patient")
# "Where?" is also answered by rallies and trials. A place with no name has to be surer.
_UNNAMED_PLACE = 0.6


def tidied(words: Words, arguments: Sequence[Argument]) -> tuple[Argument, ...]:
    def is_named(argument: Argument) -> bool:
        return any(word[:1].isupper() for word in words[slice(*argument.span)])

    def between(first: Argument, second: Argument) -> Words | None:
        in_order = first.role == second.role and first.span.end <= second.span.start
        return words[first.span.end : second.span.start] if in_order else None

    def is_title(argument: Argument) -> bool:
        """Such as "the union's leader" before a name."""
        gaps = [(), (",",)] if words[argument.span.end - 1].islower() else [()]
        return any(between(argument, other) in gaps and words[other.span.end - 1][:1].isupper() for other in arguments)

    def is_kept(argument: Argument) -> bool:
        if argument.role == "Place":
            is_region = any(between(other, argument) == (",",) for other in arguments)  # "Lyon, France"
            return not is_region and (is_named(argument) or argument.score >= _UNNAMED_PLACE)
        return argument.role not in _PEOPLE or not is_title(argument)

    return tuple(filter(is_kept, arguments))
