"""Rewriting a data set's roles: Chan et al.'s generic roles, and Query and Extract's ACE protocol."""

from collections.abc import Iterable
from dataclasses import replace

from qae.records import Argument, Sentence, label_words

# Chan et al., section 3.3, then the people and organisations of the other ontologies that qae reads.
_ACTORS = frozenset(
    """agent artifact adjudicator victim buyer seller giver recipient org attacker target entity defendant
    person plaintiff prosecutor actor patient audience beneficiary communicator demonstrator detainee
    discoverer injurer investigator jailer killer participant passenger police releaser subject transporter
    assailant speaker addressee suspect authorities owner employee employer""".split()  # noqa: SIM905
)
_PLACES = frozenset({"place", "origin", "destination", "location"})
_ENTITY_TYPES = frozenset({"FAC", "GPE", "LOC", "ORG", "PER", "VEH", "WEA"})


def generic_role(role: str) -> str | None:
    """Actor, Place or Time, or None for roles such as Instrument, Vehicle and Money."""
    words = label_words(role).split()
    if words[0] == "time":
        return "Time"
    if words[-1] in _PLACES:
        return "Place"
    return "Actor" if words[-1] in _ACTORS else None


def generic_arguments(arguments: Iterable[Argument]) -> tuple[Argument, ...]:
    return tuple(replace(a, role=role) for a in arguments if (role := generic_role(a.role)))


def with_generic_roles(sentences: Iterable[Sentence]) -> tuple[Sentence, ...]:
    return tuple(
        replace(s, events=tuple(replace(e, arguments=generic_arguments(e.arguments)) for e in s.events))
        for s in sentences
    )


def with_paper_protocol(sentences: Iterable[Sentence]) -> tuple[Sentence, ...]:
    """Keep the seven entity types, and drop Time and Value arguments (Query and Extract, 3.1)."""

    def cut(sentence: Sentence) -> Sentence:
        entities = tuple(e for e in sentence.entities if e.type.upper() in _ENTITY_TYPES)
        values = {e.span for e in sentence.entities} - {e.span for e in entities}

        def kept(arguments: tuple[Argument, ...]) -> tuple[Argument, ...]:
            return tuple(a for a in arguments if a.span not in values and generic_role(a.role) != "Time")

        events = tuple(replace(e, arguments=kept(e.arguments)) for e in sentence.events)
        return replace(sentence, events=events, entities=entities)

    return tuple(map(cut, sentences))
