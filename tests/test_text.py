import pytest
from hypothesis import given
from hypothesis import strategies as st

from qae.models.batching import windows
from qae.models.queries import type_query
from qae.records import EventType
from qae.text import pos
from qae.text.keywords import KeywordMatcher, folded
from qae.text.sentences import sentence_spans
from qae.text.tokens import one_line, tokenize


def found(keyword, text):
    words = tokenize(text).words
    return [" ".join(words[slice(*h.span)]) for h in KeywordMatcher([EventType("T", keywords=(keyword,))]).hits(words)]


@pytest.mark.parametrize(
    ("keyword", "text", "expected"),
    [
        ("protest", "Protestants protested at two PROTESTS.", ["protested", "PROTESTS"]),
        ("steal", "They stole what was stolen.", ["stole", "stolen"]),
        ("data breach", "Data breaches, not data, breach.", ["Data breaches"]),
        ("cease-fire", "A cease fire and a cease-fire.", ["cease fire", "cease - fire"]),
        ("phish", "They phished him.", ["phished"]),
    ],
)
def test_a_keyword_matches_its_inflections(keyword, text, expected):
    assert found(keyword, text) == expected


def test_inflections_fold_together():
    assert folded("Arrests") == folded("arrested") == "arrest"


def test_sentences_survive_abbreviations_headlines_and_wrapping():
    text = "Talks fail\r\n\r\nMr. Ode of the U.S. Navy left at once and did not\r\nreturn. Others stayed."
    assert [one_line(text[a:b]) for a, b in sentence_spans(text)] == [
        "Talks fail",
        "Mr. Ode of the U.S. Navy left at once and did not return.",
        "Others stayed.",
    ]


@given(st.text(st.sampled_from("ab A.\n\r😀é\u0301'\"1\t"), max_size=80))
def test_offsets_hold_and_no_letter_is_lost(text):
    tokens = tokenize(text)
    assert tuple(text[a:b] for a, b in zip(tokens.starts, tokens.ends, strict=True)) == tokens.words
    kept = "".join(text[a:b] for a, b in sentence_spans(text))
    assert [c for c in kept if c.isalnum()] == [c for c in text if c.isalnum()]


@given(st.lists(st.integers(1, 12), min_size=1, max_size=200), st.integers(24, 100))
def test_windows_answer_for_every_word_once(pieces, budget):
    cut = list(windows(pieces, budget))
    assert [at for window in cut for at in range(*window.core)] == list(range(len(pieces)))
    assert all(w.core.within(w.seen) and sum(pieces[slice(*w.seen)]) <= budget for w in cut)


@pytest.mark.parametrize(
    ("name", "start"),
    [("Justice:Arrest-Jail", ("arrest", "jail")), ("Databreach", ("data", "breach")), ("PatchBug", ("patch", "bug"))],
)
def test_names_become_words(name, start):
    assert type_query(EventType(name))[:2] == start


def test_the_shipped_tagger_tags():
    assert pos.tag(("The", "officer", "stopped", "two", "men", ".")) == ("DT", "NN", "VBD", "CD", "NNS", ".")


@pytest.mark.parametrize("gap", [" ", "\u00a0", "\r\r", "\r\n\r\n"])
def test_any_space_or_line_end_parts_sentences(gap):
    text = f"Two men fled.{gap}Police followed."
    assert [text[start:end] for start, end in sentence_spans(text)] == ["Two men fled.", "Police followed."]


def test_an_indent_starts_a_paragraph_only_where_it_is_deeper_than_the_rest():
    text = "  Police said that they had not met\n  Smith since the riot of last year\n      The mayor did not comment"
    assert [text[start:end].split()[0] for start, end in sentence_spans(text)] == ["Police", "The"]
