"""The days that a text in lower-case English may name."""

import re
from contextlib import suppress
from datetime import date, timedelta
from typing import NamedTuple

from skillpick.schema.values import Ambiguous

WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_COUNTS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_NEAR = {"today": 0, "tomorrow": 1, "yesterday": -1, "day after tomorrow": 2, "day before yesterday": -2}

_WEEKDAY = re.compile(
    r"\b(?:(?:mon|fri|sun)(?:day)?|tue(?:s|sday)?|wed(?:nesday)?|thu(?:rs?|rsday)?|sat(?:urday)?)\b\.?"
)
_MONTH = (
    r"(?P<month>jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?"
    r"|(nov|dec)(ember)?)\.?"
)
_DAY, _YEAR, _GAP = r"(the )?(?P<day>\d\d?)(st|nd|rd|th)?", r"(?P<year>\d{4})", r" ?[-/. ] ?"
_WRITTEN = [
    re.compile(form)
    for form in (
        rf"{_YEAR}{_GAP}(?P<month>\d\d?){_GAP}{_DAY}",
        rf"{_YEAR}(?P<month>\d\d)(?P<day>\d\d)",
        rf"{_DAY}{_GAP}(?P<month>\d\d?){_GAP}{_YEAR}",
        rf"(?P<month>\d\d?){_GAP}{_DAY}{_GAP}{_YEAR}",
        rf"{_DAY}( of |{_GAP})?{_MONTH}({_GAP})?{_YEAR}",
        rf"{_MONTH}({_GAP})?{_DAY}{_GAP}{_YEAR}",
        rf"{_YEAR}{_GAP}{_MONTH}{_GAP}{_DAY}",
    )
]
_SPAN = re.compile(
    rf"(?P<in>in )?(?P<count>\d+|an?|{'|'.join(_COUNTS)}) ?(?P<unit>second|min|minute|hour|day|week|month|year)s?"
    r"(?(in)| (?P<way>ago|later|from now|(?:from|after|before) (?P<start>today|tomorrow|yesterday)))"
)
_VAGUE = re.compile(rf"\b({'|'.join(WEEKDAYS + _MONTHS)}|week|year|day|the \d)|\d\D+\d\d?$|^\d{{4}}-?w\d\d$")


class Span(NamedTuple):
    """So many units from the day `start`, or else from now. A number below zero looks back."""

    number: int
    unit: str
    start: str | None


def days(text: str, today: date) -> set[date]:
    """Each day that the text may mean. Raises Ambiguous if it is too vague, and ValueError past the calendar."""
    weekday = _WEEKDAY.search(text)
    rest = " ".join(_WEEKDAY.sub("", text, 1).split()).removeprefix("on ")
    forms = [fit for form in _WRITTEN if (fit := form.fullmatch(rest))]
    found = _written(forms) if forms else _from_today(rest.removeprefix("the "), today)
    if not (found or forms) and _VAGUE.search(text):
        raise Ambiguous("it does not say which day")
    fitting = {day for day in found if not weekday or weekday[0].startswith(WEEKDAYS[day.weekday()])}
    if found and not fitting:
        raise Ambiguous("that date is another day of the week")
    return fitting


def span(text: str) -> Span | None:
    if not (found := _SPAN.fullmatch(text)):
        return None
    written = found["count"]
    count = int(written) if written.isdigit() else _COUNTS.index(written) + 1 if written in _COUNTS else 1
    backwards = (found["way"] or "").startswith(("ago", "before"))
    return Span(-count if backwards else count, found["unit"], found["start"])


def months_later(day: date, count: int) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 + count, 12)
    return day.replace(year=year, month=month + 1)


def _written(forms: list[re.Match[str]]) -> set[date]:
    found = set()
    for form in forms:
        month = int(form["month"]) if form["month"].isdigit() else _MONTHS.index(form["month"][:3]) + 1
        with suppress(ValueError):
            found.add(date(int(form["year"]), month, int(form["day"])))
    return found


def _from_today(text: str, today: date) -> set[date]:
    if text in _NEAR:
        return {today + timedelta(_NEAR[text])}
    if re.fullmatch(r"\d{4}-?w\d\d-?\d", text):
        return {date.fromisoformat(text.upper())}
    match span(text):
        case (count, "day" | "week" as unit, start):
            return {today + timedelta(_NEAR[start or "today"] + count * (7 if unit == "week" else 1))}
        case (count, "month" | "year" as unit, start):
            return {months_later(today + timedelta(_NEAR[start or "today"]), count * (12 if unit == "year" else 1))}
    return set()
