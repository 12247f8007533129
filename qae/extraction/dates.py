"""Documents' dates, and Time arguments resolved against them. Whatever is unsure is left empty."""

import re
from datetime import date, datetime, timedelta
from enum import StrEnum
from functools import lru_cache
from typing import Any

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_FILLER = re.compile(
    r"\b(hrs|on|in|at|the|early|earlier|late|later|morning|afternoon|evening|night|local|time)\b|'s|’s"
)
_CLOCK = re.compile(
    r"\b\d{4} ?(gmt|utc|hrs|hours|[ecmp][sd]t)\b|\b\d{1,2}(:\d\d)? ?[ap]\.?m\b\.?|\b\d{1,2}:\d\d\b|\b(utc|gmt)\b"
)
_NUMERIC = re.compile(r"(\d{1,2})[/.-](\d{1,2})[/.-](\d{2}|\d{4})\b")
_EXCEL_EPOCH = date(1899, 12, 30)


class DateOrder(StrEnum):
    DMY = "dmy"
    MDY = "mdy"


def is_ambiguous(written: str) -> bool:
    """01/02/2024 is in January or in February."""
    found = _NUMERIC.match(written)
    return found is not None and max(int(found[1]), int(found[2])) <= 12 and int(found[1]) != int(found[2])


def document_date(written: str, order: DateOrder | None = None) -> date | None:
    if order is None and is_ambiguous(written):
        return None
    # Without the time of day, the dates of a corpus are few, and each is parsed once.
    return _whole_date(re.split(r"[ T,]+\d{1,2}:\d\d(?!.*\b(?:19|20)\d\d$)", written.strip())[0][:60], order)


@lru_cache(maxsize=20_000)
def _whole_date(written: str, order: DateOrder | None) -> date | None:
    if re.fullmatch(r"[2-6]\d{4}(\.\d+)?", written):
        return _EXCEL_EPOCH + timedelta(days=int(float(written)))
    if found := re.fullmatch(r"((?:1[5-9]|20)\d\d)[-_/.]?(\d\d)[-_/.]?(\d\d)", written):
        try:
            return date(*map(int, found.groups()))
        except ValueError:
            return None
    settings: dict[str, Any] = {"STRICT_PARSING": True, "PARSERS": ["timestamp", "absolute-time"], "TIMEZONE": "UTC"}
    if order and _NUMERIC.match(written):
        settings["DATE_ORDER"] = order.upper()
    parsed = _parse(written, settings) if written else None
    return parsed.date() if parsed else None


def _parse(text: str, settings: dict[str, Any]) -> datetime | None:
    import dateparser

    parsed: datetime | None = dateparser.parse(text, languages=["en"], settings=settings)
    return parsed


@lru_cache(maxsize=20_000)
def resolve(phrase: str, written_on: date | None, future: bool = False) -> str:
    """An ISO date as exact as the phrase: 2016-03-01, 2016-03 or 2016. Empty if unsure."""
    text = " ".join(phrase.lower().replace("last night", "yesterday").replace("tonight", "today").split())
    text = re.sub(r"^this (morning|afternoon|evening)$", "today", text)
    text = " ".join(_FILLER.sub(" ", _CLOCK.sub(" ", text.replace("local time", "hrs"))).replace(",", " ").split())
    if re.fullmatch(r"(1[5-9]|20)\d\d", text):
        return text
    day = r"\d{1,2}(st|nd|rd|th)?"
    calendar = re.fullmatch(
        rf"(?:[a-z]+day )?(?P<date>(?P<before>{day} (of )?)?{_MONTH}\.?(?P<after> {day})?(?P<year> \d{{4}})?)", text
    )
    if calendar and (calendar["year"] or written_on):
        exact = calendar["before"] or calendar["after"]
        year = calendar["year"] or f" {written_on and written_on.year}"
        parsed = _parse(calendar["date"] + ("" if calendar["year"] else year), {"PREFER_DAY_OF_MONTH": "first"})
        if parsed is None:
            return ""
        found: date | None = parsed.date()
        if written_on and not calendar["year"]:
            found = _with_year(parsed.date(), written_on, future)
        return found.isoformat()[: 10 if exact else 7] if found else ""
    return _relative(text, written_on, future) if written_on else ""


def _with_year(day: date, written_on: date, future: bool) -> date | None:
    """News leaves out the year of dates that are near. One half a year away could be either side."""
    if (day.month, day.day) == (2, 29):
        return day
    nearest = min((day.replace(year=day.year + step) for step in (-1, 0, 1)), key=lambda d: abs(d - written_on))
    ahead = (nearest - written_on).days
    return nearest if (ahead >= -31 if future else ahead <= 0) and abs(ahead) < 150 else None


def _relative(text: str, written_on: date, future: bool) -> str:
    if (name := text.removeprefix("last ").removeprefix("this ")) in _WEEKDAYS:
        ahead = (_WEEKDAYS.index(name) - written_on.weekday()) % 7
        back = -ahead % 7 or 7 * text.startswith("last")
        return (written_on + timedelta(days=ahead if future and not text.startswith("last") else -back)).isoformat()
    if found := re.fullmatch(r"(?:last|this|next) (month|year)|yesterday|today|tomorrow|\w+ days? ago", text):
        parsed = _parse(text, {"RELATIVE_BASE": datetime(written_on.year, written_on.month, written_on.day, 12)})
        if parsed and "few" not in text:
            return parsed.date().isoformat()[: {"month": 7, "year": 4, None: 10}[found[1]]]
    return ""
