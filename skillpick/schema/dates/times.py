"""The time of day in a text in lower-case English."""

import re
from datetime import time, timedelta, timezone
from typing import NamedTuple

from skillpick.schema.values import Ambiguous

_PERIODS = {
    "am": range(12),
    "pm": range(12, 24),
    "early morning": range(7),
    "morning": range(1, 12),
    "midday": range(11, 14),
    "afternoon": range(12, 20),
    "evening": range(16, 24),
    "night": range(18, 24),
}
"""The hours that each may mean. One at night is left out, since people differ on its date."""
_ZONES = {"z": 0, "utc": 0, "gmt": 0, "wet": 0, "cet": 1, "cest": 2, "eet": 2, "eest": 3, "msk": 3}
_ZONES |= {"est": -5, "edt": -4, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7, "hst": -10}
_ZONES |= {"hkt": 8, "sgt": 8, "awst": 8, "jst": 9, "kst": 9, "aest": 10, "aedt": 11, "nzst": 12, "nzdt": 13}
_SHARED_ZONES = ("ast", "bst", "cst", "ist")

_CLOCK = re.compile(
    r"(?:\bat |(?<![\w:.+/-]))(?P<hour>\d\d?)(?=:\d\d|(?:\.\d\d)? ?[ap]\.?m\b| o'clock)"
    r"(?:[:.](?P<minute>\d\d)(?::(?P<second>\d\d))?)? ?(?:(?P<half>[ap])\.?m\b\.?|(?P<twelve>o'clock))?"
)
_PERIOD = re.compile(r"\b(?:in the |at )?(early morning|morning|midday|afternoon|evening|night|midnight)\b")
_ZONE = re.compile(
    rf"\b(?P<name>{'|'.join([*_ZONES, *_SHARED_ZONES])})\b(?![-+])"
    # A bare "-11:00" or "-4" may as well end a span of hours.
    r"|(?:\butc|\bgmt|(?<!\S)(?=\+|-0\d00\b|-0\d30\b))(?P<sign>[-+])(?P<hours>[01]?\d)(?::?(?P<minutes>00|30|45))?(?!\S)"
)


class Clock(NamedTuple):
    """What a text says of the time. That may be enough for a date, and too little for a moment."""

    digits: re.Match[str] | None
    period: str | None
    zone: re.Match[str] | None

    def time(self) -> time:
        if not (digits := self.digits):
            raise Ambiguous("it does not say the time of day")
        hours = self._hours(digits)
        if len(hours) != 1:
            raise Ambiguous("the hour could be of another part of the day, so use the 24-hour clock")
        return time(hours.pop(), int(digits["minute"] or 0), int(digits["second"] or 0), tzinfo=self._timezone())

    def is_past_midnight(self) -> bool:
        """As in "tonight at 1am"."""
        return bool(self.digits and self.period in ("evening", "night") and not self._hours(self.digits))

    def _hours(self, digits: re.Match[str]) -> set[int]:
        hour = int(digits["hour"])
        periods = [name for name in (digits["half"] and f"{digits['half']}m", self.period) if name]
        # 15:00, 03:30 and 9:00 are as they stand, but whoever writes 3:30 seldom means the night.
        is_plain = not 1 <= hour <= 12 or not (periods or digits["twelve"] or (hour < 7 and len(digits["hour"]) == 1))
        hours = {hour} if is_plain else {hour % 12, hour % 12 + 12}
        return hours.intersection(*(_PERIODS[name] for name in periods))

    def _timezone(self) -> timezone | None:
        if not (zone := self.zone):
            return None
        if zone["name"] in _SHARED_ZONES:
            raise Ambiguous(f"several time zones are called {zone['name'].upper()}")
        if zone["name"]:
            return timezone(timedelta(hours=_ZONES[zone["name"]]))
        offset = timedelta(hours=int(zone["hours"]), minutes=int(zone["minutes"] or 0))
        return timezone(-offset if zone["sign"] == "-" else offset)


def split_time(text: str) -> tuple[str, Clock]:
    """The text without its time, and the time. Raises ValueError for one that no clock shows."""
    text = re.sub(r"\bthis (?=morning|afternoon|evening)", "today ", text.replace("tonight", "today night"))
    text, digits = _extracted(_CLOCK, re.sub(r"\b(12 )?noon\b", "12:00", text))
    text, period = _extracted(_PERIOD, text)
    text, zone = _extracted(_ZONE, text) if digits else (text, None)
    if digits:
        time(int(digits["hour"]), int(digits["minute"] or 0), int(digits["second"] or 0))
    if period and period[1] == "midnight":
        raise Ambiguous("midnight is a time of day that two dates share")
    return text, Clock(digits, period[1] if period else None, zone)


def _extracted(pattern: re.Pattern[str], text: str) -> tuple[str, re.Match[str] | None]:
    return " ".join(pattern.sub(" ", text, 1).split()), pattern.search(text)
