"""A curation's judgements as annotated sentences, for other tools."""

from qae.curation.state import Curation, Snippet, sentence_key
from qae.errors import QaeError
from qae.records import Event, Sentence


def judged_as_sentences(curation: Curation) -> list[Sentence]:
    """Each sentence that has an accepted trigger or was read in full. Only the latter are `complete`."""
    every_type = {curated.id for curated in curation.types}
    read = {item.sentence.text: item.sentence for item in curation.audit if every_type <= item.read_for}
    sources: dict[str, Snippet] = dict(read)
    events: dict[str, list[Event]] = {text: [] for text in read}
    for judgement in (*curation.judgements, *(j for item in curation.audit for j in item.judgements)):
        if judgement.accepted:
            snippet = sources.setdefault(judgement.snippet.text, judgement.snippet)
            event = Event(curation.type(judgement.type_id).name, judgement.snippet.span, judgement.labelled())
            events.setdefault(snippet.text, []).append(event)
    if not sources:
        raise QaeError("There are no accepted snippets to export. Accept some in `qae curate`.")
    return [
        Sentence(sentence_key(text), source.doc_id, source.words, tuple(events[text]), complete=text in read)
        for text, source in sources.items()
    ]
