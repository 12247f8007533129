"""Asserted, negated or hypothetical, against CASIE's realis labels, on gold triggers."""

from benchmarks.harness import main, table
from qae.datasets.reading import read_split
from qae.evaluation.metrics import Counts
from qae.extraction.realis import ASSERTED, realis


def casie(bench):
    """CASIE's Generic and Other both mean that no particular event is said to have happened."""
    sentences = read_split(bench.data / "casie", bench.split).sentences
    events = [(s, e) for s in sentences for e in s.events if s.holds(e.trigger)]
    actual = [event.realis == "Actual" for _, event in events]

    def row(name, said):
        pairs = list(zip(said, actual, strict=True))
        scores = [Counts(pairs.count((side, side)), said.count(side), actual.count(side)) for side in (True, False)]
        accuracy = 100 * sum(score.correct for score in scores) / len(pairs)
        return name, accuracy, *(scores[0].as_json()[key] for key in ("precision", "recall")), scores[1].f1

    rows = [
        row("everything actual", [True] * len(events)),
        row("qae", [realis(s.words, e.trigger) == ASSERTED for s, e in events]),
    ]
    header = ["system", "accuracy", "actual: precision", "actual: recall", "not actual: F1"]
    table(f"Realis of {len(events):,} events", header, rows)


if __name__ == "__main__":
    main(__doc__, casie)
