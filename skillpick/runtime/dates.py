"""Dates as people write them. A text counts only if every way of reading it gives the same day."""

import re
from contextlib import suppress
from datetime import date, datetime
from functools import cache
from threading import Lock
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dateparser.date import DateDataParser

_LONGEST = 100
_YEAR_FIRST = re.compile(r"(\d{4})\s*[-/.年]\s*(\d\d?)\s*[-/.月]\s*(\d\d?)(?!\d)")
_YEAR = re.compile(r"\d{4}")
_TIME = re.compile(r"\d:\d\d|\d\s*[ap]\.?m|[点點时時]|\bnoon|hour|minute|分钟|^now$|现在", re.IGNORECASE)
_NO_TIME = re.compile(r"(?<![\d:])(2[4-9]|[3-9]\d):\d|:[6-9]\d|(?<![\d:.])(1[3-9]|[2-9]\d)(:\d\d)?\s*am", re.IGNORECASE)
_SHARED_ZONE = re.compile(r"(?<![a-z])[ABCI]ST\b", re.IGNORECASE)
_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_WEEKDAY = re.compile(rf"\b({'|'.join(_WEEKDAYS)})(?!th)", re.IGNORECASE)
_NO_DAY = re.compile(
    rf"(next|this|last) +({'|'.join(_WEEKDAYS)}|week|year)|[上下本这這][个個]?(周|週|星期|礼拜|月)|[去今明]年"
    r"|^[\d: ]+([ap]m)?$|^\d{4}-?W\d\d$",
    re.IGNORECASE,
)
_CHINESE_TIME = re.compile(r"(凌晨|早上|上午|下午|晚上)\s*([1-9]|1[01])\s*[点點](?:(半)|(\d\d?)分?)?")
# dateparser's settings and dictionaries are shared between threads.
_lock = Lock()


class Ambiguous(Exception):
    """The value could mean several things. The message says which."""


def as_date(text: str) -> str | None:
    readings = _readings(text)
    return _only({each.date().isoformat() for each in readings})


def as_date_time(text: str) -> str | None:
    """A time without an offset is in this machine's zone."""
    readings = _readings(text)
    if readings and not _TIME.search(text):
        raise Ambiguous("it does not say the time of day")
    if readings and (zone := _SHARED_ZONE.search(text)):
        raise Ambiguous(f"several time zones are called {zone[0]}")
    # Both folds, since the hour in which the clocks go back happens twice.
    zoned = [each if each.tzinfo else each.replace(fold=fold).astimezone() for each in readings for fold in (0, 1)]
    if zoned and (max(zoned) - min(zoned)).total_seconds() < 5:  # Readings of "in an hour" are moments apart.
        zoned = zoned[:1]
    return _only({each.isoformat(timespec="seconds") for each in zoned})


def _only(readings: set[str]) -> str | None:
    if len(readings) > 1:
        raise Ambiguous(f"it could be {' or '.join(sorted(readings)[:3])}")
    return next(iter(readings), None)


def _readings(text: str) -> list[datetime]:
    text = text.strip()
    if len(text) > _LONGEST:
        return []
    if not text.isdigit() and _NO_DAY.search(text):
        raise Ambiguous("it does not say which day")
    with suppress(ValueError):
        return [datetime.fromisoformat(text)]
    if text.isdigit() or _NO_TIME.search(text):
        return []
    readings = _in_words(_CHINESE_TIME.sub(_on_the_clock, text))
    if (named := _WEEKDAY.search(text)) and any(_WEEKDAYS[each.weekday()] != named[1].lower() for each in readings):
        raise Ambiguous("that date is another day of the week")
    return readings


def _in_words(text: str) -> list[datetime]:
    if stated := _YEAR_FIRST.match(text):
        try:
            day = date(*map(int, stated.groups()))
        except ValueError:
            return []  # dateparser would swap the month and the day.
        return [each for each in _parsed(text, ("YMD",)) if each.date() == day]
    return _parsed(text, ("DMY", "MDY") if _YEAR.search(text) else ("DMY", "MDY", "YMD"))


def _on_the_clock(time: re.Match[str]) -> str:
    """下午3点半 as 15:30, which dateparser can read."""
    period, hour, half, minute = time.groups()
    return f" {int(hour) + 12 * (period in ('下午', '晚上'))}:{30 if half else int(minute or 0):02}"


def _parsed(text: str, orders: tuple[str, ...]) -> list[datetime]:
    with _lock:
        found = [_parser(order, early).get_date_data(text) for order in orders for early in (True, False)]
    # "Next week" is no day, though "in 2 weeks" is.
    if not re.search(r"\d", text) and any(each.date_obj and each.period != "day" for each in found):
        raise Ambiguous("it does not say which day")
    return [each.date_obj for each in found if each.date_obj]


@cache
def _parser(order: str, early: bool) -> "DateDataParser":
    from dateparser.date import DateDataParser

    edge = "first" if early else "last"
    settings = {
        "DATE_ORDER": order,
        "PREFER_DATES_FROM": "past" if early else "future",
        "PREFER_DAY_OF_MONTH": edge,
        "PREFER_MONTH_OF_YEAR": edge,
        "PARSERS": ["relative-time", "absolute-time"],
    }
    return DateDataParser(languages=["en", "zh"], settings=settings)
