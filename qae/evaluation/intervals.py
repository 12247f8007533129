"""Shares measured on a sample, with their intervals."""

from typing import Any

_Z = 1.96


def _wilson(correct: int, count: int) -> tuple[float, float]:
    centre = (correct + _Z**2 / 2) / (count + _Z**2)
    half = _Z * (correct * (count - correct) / count + _Z**2 / 4) ** 0.5 / (count + _Z**2)
    return centre - half, centre + half


def share(correct: int, count: int, unjudged: int = 0) -> dict[str, Any]:
    """In percent, with Wilson's 95% interval, widened to hold any verdict on the `unjudged`."""
    if not count:
        return {"value": None, "correct": 0, "of": 0}
    low, high = _wilson(correct, count + unjudged)[0], _wilson(correct + unjudged, count + unjudged)[1]
    interval = [round(100 * max(low, 0), 1), round(100 * min(high, 1), 1)]
    return {"value": round(100 * correct / count, 1), "correct": correct, "of": count, "interval": interval}


def described(measure: dict[str, Any] | None) -> str:
    if not measure or measure["value"] is None:
        return "–"
    interval = " ({:.0f}–{:.0f})".format(*measure["interval"]) if "interval" in measure else ""
    counts = f", {measure['correct']} of {measure['of']}" if "of" in measure else ""
    counts = f", {measure['accepted']} yes and {measure['rejected']} no" if "accepted" in measure else counts
    return f"{measure['value']:.0f}%{interval}{counts}"
