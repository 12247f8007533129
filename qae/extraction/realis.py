"""Whether a sentence asserts an event, denies it, or only imagines it, from the words round the trigger."""

from qae.records import Span, Words
from qae.text.inflections import lemma

ASSERTED, NEGATED, HYPOTHETICAL = "asserted", "negated", "hypothetical"


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_NEGATORS = _words("no not n't n’t never without nobody none neither nor cannot")
_NEGATING_VERBS = _words("deny fail refuse prevent avert foil thwart cancel unable")
_MODALS = _words("can ca could may might would should must will 'll ’ll wo shall")
_CONDITIONS = _words("if unless whether")
_IMAGINING = _words(
    """threaten threat plan intend want hope expect seek try attempt aim propose promise vow pledge urge fear risk
    possible possibility potential potentially likely future need schedule consider avoid protect able allow
    design advise recommend ready prepare ask encourage often typically usually"""
)
# "Managed to escape" asserts the escape; most other infinitives do not.
_ACHIEVING = _words("manage begin start continue force appear seem believe find report say first go")
_CLAUSE_BREAKS = _words(', ; : - – — " “ ” ( ) but after because when while since although though who which')
_PAST_AUXILIARIES = _words("was were had has have did")
_ARTICLES = _words("a an the")
_COPULAS = _words("is are was were has have had")
_CALLED_OFF = _words("cancelled canceled averted foiled prevented thwarted")
_AHEAD = _words("planned expected scheduled possible likely feared due")
_REACH = 8


def realis(words: Words, trigger: Span) -> str:
    lowered = [word.lower() for word in words[: trigger.end]]
    clause: list[str] = []
    for at in range(trigger.end - 2, max(trigger.start - _REACH, 0) - 1, -1):
        if lowered[at] in _CLAUSE_BREAKS and at < trigger.start:
            break
        if lowered[at] == "and" and lowered[at + 1] in _PAST_AUXILIARIES:
            break
        # "May" and "Will" with a capital are a month and a name. "A failed coup" says nothing of what the coup did.
        is_name = at and words[at] in ("May", "Will")
        is_adjective = lowered[at].endswith("ed") and lowered[at - 1] in _ARTICLES and lowered[-1].endswith("ed")
        clause.append("" if is_name or is_adjective else lowered[at])
    if later := _said_after(words[trigger.end : trigger.end + 3]):
        return later
    lemmas = [lemma(word) for word in clause]
    near = 3 + trigger.width
    for distance, word in enumerate(clause[:near]):
        emphatic = distance > 0 and clause[distance - 1] in ("only", "just", "fewer", "less", "doubt", "until")
        if (word in _NEGATORS and not emphatic) or lemmas[distance] in _NEGATING_VERBS:
            return NEGATED
    if _CONDITIONS.intersection(clause):
        return HYPOTHETICAL
    for distance, word in enumerate(clause):
        if word in _MODALS or (lemmas[distance] in _IMAGINING and (distance < near or "to" in clause[:distance])):
            return HYPOTHETICAL
        if word in _PAST_AUXILIARIES and not _MODALS.intersection(clause[distance + 1 : distance + 3]):
            return ASSERTED
    head = lowered[trigger.start]
    infinitive = clause[trigger.width - 1 : trigger.width] == ["to"] and head == lemma(head)
    if infinitive and not _ACHIEVING.intersection(lemmas[: trigger.width + 2]) and "led" not in clause:
        return HYPOTHETICAL
    return ASSERTED


def _said_after(following: Words) -> str:
    """Of a noun that is the subject: "the strike was averted"."""
    if not following or following[0] not in _COPULAS:
        return ""
    rest = [word for word in following[1:] if word != "been"]
    if rest[:1] and (rest[0] in _CALLED_OFF or rest in (["not", "made"], ["not", "held"], ["called", "off"])):
        return NEGATED
    return HYPOTHETICAL if rest[:1] and rest[0] in _AHEAD else ""


def looks_ahead(words: Words, trigger: Span) -> bool:
    """Whether the event lies in the future, so that "on Tuesday" means the coming one."""
    return any(word in ("will", "'ll", "’ll") for word in words[max(trigger.start - _REACH, 0) : trigger.start])
