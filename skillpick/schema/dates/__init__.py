"""Dates as people write them, in English and Chinese.

Every word of a text must be understood, and every way of reading it must give the same answer. General parsers skip
the words that they do not know, and so take "2 days after tomorrow" for tomorrow.
"""

import re
import unicodedata
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta

from skillpick.schema.dates.chinese import in_english
from skillpick.schema.dates.days import days, span
from skillpick.schema.dates.times import split_time
from skillpick.schema.values import Ambiguous

_LONGEST = 100
_ISO = re.compile(r"\d{4}-?\d\d-?\d\d[T ]\d\d:?\d\d(:?\d\d([.,]\d+)?)? ?(Z|[-+]\d\d(:?[0-5]\d)?)?", re.ASCII)
_HOURS = re.compile(r" (?P<start>\d\d:\d\d) ?-(?P<end>\d\d:\d\d)")
_SECONDS = {"hour": 3600, "minute": 60, "min": 60, "second": 1}


def as_date(text: str) -> str | None:
    with suppress(ValueError, OverflowError):
        if moment := _moment(text):
            return moment.date().isoformat()
        day, clock = split_time(_normalised(text))
        found = days(day, date.today())
        if found and clock.is_past_midnight():
            raise Ambiguous("a night has two dates")
        return _only({each.isoformat() for each in found})
    return None


def as_date_time(text: str) -> str | None:
    """The moment in ISO 8601, or None. A time without an offset is in this machine's zone."""
    with suppress(ValueError, OverflowError, OSError):
        if (hours := _HOURS.search(text)) and hours["start"] < hours["end"]:
            raise Ambiguous("it could be a span of hours, or have an offset")
        moments = [moment] if (moment := _moment(text)) else _day_and_time(_normalised(text))
        # Both folds, since the hour in which the clocks go back happens twice.
        zoned = [each if each.tzinfo else each.replace(fold=fold).astimezone() for each in moments for fold in (0, 1)]
        return _only({each.isoformat() for each in zoned})
    return None


FORMATS = {"date": as_date, "date-time": as_date_time}


def _normalised(text: str) -> str:
    if len(text) > _LONGEST:
        raise ValueError("too long for a date")
    words = in_english(unicodedata.normalize("NFKC", text).casefold())
    return " ".join(re.sub(r"[(),]|\.$", " ", words.replace("half an hour", "30 minutes")).split())


def _moment(text: str) -> datetime | None:
    """What names a moment in one piece: ISO 8601, "now", or "in 2 hours"."""
    plain, now = _normalised(text), datetime.now(UTC).replace(microsecond=0)
    if _ISO.fullmatch(iso := text.strip().upper()):
        return datetime.fromisoformat(iso)
    if plain == "now":
        return now.astimezone()
    if (found := span(plain)) and found.unit in _SECONDS:
        if found.start:
            raise Ambiguous("it does not say the time of day to count from")
        return (now + timedelta(seconds=found.number * _SECONDS[found.unit])).astimezone()
    return None


def _day_and_time(text: str) -> list[datetime]:
    day, clock = split_time(text)
    found = days(day, date.today())
    if not found:
        return []
    at = clock.time()
    # It may be another day already where that clock is.
    found |= days(day, datetime.now(at.tzinfo).date())
    return [datetime.combine(each, at) for each in found]


def _only(readings: set[str]) -> str | None:
    if len(readings) > 1:
        raise Ambiguous(f"it could be {' or '.join(sorted(readings)[:3])}")
    return next(iter(readings), None)
