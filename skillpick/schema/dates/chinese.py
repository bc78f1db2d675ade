"""Chinese dates and times, put into the English that the rest of this package reads."""

import re
from datetime import date, timedelta

from skillpick.schema.dates.days import WEEKDAYS, months_later
from skillpick.schema.values import Ambiguous

_SIMPLIFIED = str.maketrans("這個週禮後點時號鐘兩現間", "这个周礼后点时号钟两现间")
_DIGITS = str.maketrans("〇零一二两三四五六七八九", "001223456789")
_WEEKDAYS = dict(zip("一二三四五六日天", [*range(7), 6], strict=True))
_STEPS = {"上上": -2, "上": -1, "本": 0, "这": 0, "下": 1, "下下": 2, "前": -2, "去": -1, "今": 0, "明": 1, "后": 2}
_UNITS = {"分钟": "minute", "小时": "hour", "天": "day", "周": "week", "星期": "week", "月": "month", "年": "year"}
_MINUTES = {"半": "30", "1刻": "15", "3刻": "45"}
_WORDS = {
    "大后天": "in 3 days",
    "大前天": "3 days ago",
    "今[天日]": "today",
    "明[天日]": "tomorrow",
    "昨[天日]": "yesterday",
    "后天": "in 2 days",
    "前天": "2 days ago",
    "现在": "now",
    "^半个?小时[以之]?后": "in 30 minutes",
    "凌晨": "early morning",
    "早[上晨]|上午": "morning",
    "中午": "midday",
    "下午": "afternoon",
    "傍晚|晚上": "evening",
    "北京时间": "utc+8",
}

_WEEK = r"(上上?|下下?|本|这)个?(?:周|星期|礼拜)"
_WEEKDAY = re.compile(rf"(?:{_WEEK}|周|星期|礼拜)([一二三四五六日天])(?![点时])")
_NUMERAL = re.compile(r"([一二三四五六七八九]?)十([一二三四五六七八九]?)|[〇零一二两三四五六七八九]+")
_DAY = r" *(\d\d?)(?: *[日号]|(?![\d点时:]))"
_DATE = re.compile(rf"(?:(\d{{4}}) *|([前去今明后]))年 *(\d\d?) *月{_DAY}")
_IN_A_MONTH = re.compile(rf"(上上?|下下?|本|这)个?月{_DAY}")
_SPAN = re.compile(rf"(?<![\d.])(\d+) *个?({'|'.join(_UNITS)})[以之]?([前后])")
_CLOCK = re.compile(r"(\d\d?) *[点时](?:钟|整|(半|[13]刻)|(\d\d|\d(?=分))分?)?")
_VAGUE = re.compile(rf"{_WEEK}|[上下本这]个?月|[去今明]年|\d月")


def in_english(text: str) -> str:
    """Translates the words for dates and times. Others stay, so the text is then no date. A week starts on Monday."""
    if text.isascii():
        return text
    text = re.sub("(?<=[今明昨])晚上?", "天晚上", re.sub("(?<=[今明])早上?", "天早上", text.translate(_SIMPLIFIED)))
    text = _NUMERAL.sub(_number, _WEEKDAY.sub(_weekday, text))
    text = _IN_A_MONTH.sub(_in_a_month, _DATE.sub(_date, text))
    text = _CLOCK.sub(_clock, _SPAN.sub(_span, text))
    if _VAGUE.search(text):
        raise Ambiguous("it does not say which day")
    for chinese, english in _WORDS.items():
        text = re.sub(chinese, f" {english} ", text)
    return text.replace("的", " ")


def _weekday(found: re.Match[str]) -> str:
    today, weekday = date.today(), _WEEKDAYS[found[2]]
    if not found[1]:
        return f" {WEEKDAYS[weekday]} "
    return f" {today + timedelta(7 * _STEPS[found[1]] + weekday - today.weekday())} "


def _number(found: re.Match[str]) -> str:
    if "十" in found[0]:
        return f"{found[1] or 1}{found[2] or 0}".translate(_DIGITS)
    # Digit by digit is for years, and for 零五 minutes. 两三天 is "two or three days".
    return found[0].translate(_DIGITS) if len(found[0]) in (1, 4) or found[0][0] in "〇零" else found[0]


def _date(found: re.Match[str]) -> str:
    return f" {found[1] or date.today().year + _STEPS[found[2]]}-{found[3]}-{found[4]} "


def _in_a_month(found: re.Match[str]) -> str:
    return f" {months_later(date.today().replace(day=1), _STEPS[found[1]]):%Y-%m}-{found[2]} "


def _span(found: re.Match[str]) -> str:
    return f" {found[1]} {_UNITS[found[2]]} {'ago' if found[3] == '前' else 'later'} "


def _clock(found: re.Match[str]) -> str:
    return f" {found[1]}:{_MINUTES.get(found[2]) or found[3] or 0:0>2} o'clock "
