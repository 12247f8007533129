import pytest

from conftest import GOLD, read_lines, write_lines
from qae.evaluation.intervals import share
from qae.evaluation.metrics import count
from qae.records import Argument, Event, Span


def event(kind, trigger, *arguments):
    return Event(kind, Span(*trigger), tuple(Argument(role, Span(*span)) for role, *span in arguments))


WANTED = [event("A", (1, 3), ("R", 5, 8))]


@pytest.mark.parametrize(
    ("predicted", "right"),
    [
        (event("A", (1, 3), ("R", 5, 8)), "TI TC TC-overlap AI AC AI+ AC+ AC-head"),
        (event("B", (1, 3), ("R", 5, 8)), "TI"),
        (event("A", (2, 3), ("R", 5, 8)), "TC-overlap AI AC AC-head"),
        (event("A", (1, 3), ("S", 5, 8)), "TI TC TC-overlap AI AI+"),
        (event("A", (1, 3), ("R", 7, 8)), "TI TC TC-overlap AC-head"),
        (event("A", (1, 3), ("R", 5, 7)), "TI TC TC-overlap"),
        (event("A", (0, 8), ("R", 5, 14)), ""),
    ],
)
def test_what_each_metric_accepts(predicted, right):
    metrics = "TI TC TC-overlap AI AC AI+ AC+ AC-head"
    assert [m for m in metrics.split() if count(m, WANTED, [predicted]).correct] == right.split()


def test_lenient_matches_are_one_to_one():
    counts = count("TC-overlap", WANTED, [event("A", (1, 2)), event("A", (2, 3))])
    assert (counts.correct, counts.predicted) == (1, 2)


def test_wilsons_interval_and_its_widening():
    assert share(50, 100)["interval"] == [40.4, 59.6]
    assert share(50, 90, unjudged=10)["interval"] == [40.4, 69.1]


def test_score_counts_missing_sentences_as_misses_and_refuses_strangers(qae):
    records = read_lines(GOLD)
    scores = qae("score", GOLD, write_lines("half.json", records[:50]), "--json").json["metrics"]["TC"]
    assert scores["precision"] == 100
    assert scores["f1_interval"][0] < scores["f1"] < scores["f1_interval"][1] < 100
    qae("score", GOLD, write_lines("other.json", [records[0] | {"wnd_id": "x"}]), fails="are not in")
