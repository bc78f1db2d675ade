from contextlib import suppress
from datetime import UTC, date, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skillpick.schema.dates import as_date, as_date_time
from skillpick.schema.values import Ambiguous

quickly = settings(derandomize=True, max_examples=200, deadline=None, database=None)


def answer(read, text):
    with suppress(Ambiguous):
        return read(text)
    return None


@pytest.mark.parametrize(
    ("text", "days"),
    [
        *[("the day after tomorrow", 2), ("2 days after tomorrow", 3), ("a week from tomorrow", 8), ("tonight", 0)],
        *[("in two weeks", 14), ("5 days ago", -5), ("Tomorrow afternoon.", 1)],
        *[("大后天", 3), ("前天", -2), ("十五天后", 15), ("两个星期以后", 14), ("後天", 2), ("明天3点", 1)],
    ],
)
def test_days_from_today(text, days):
    assert as_date(text) == str(date.today() + timedelta(days))


@pytest.mark.parametrize(
    ("text", "weeks", "weekday"),
    [
        ("下周五", 1, 5),
        ("本周一", 0, 1),
        ("这个星期天", 0, 7),
        ("上礼拜三", -1, 3),
        ("下下週日", 2, 7),
        ("下周五下午三点", 1, 5),
    ],
)
def test_chinese_weeks_start_on_monday(text, weeks, weekday):
    year, week, _ = (date.today() + timedelta(weeks=weeks)).isocalendar()
    assert as_date(text) == str(date.fromisocalendar(year, week, weekday))


def test_chinese_months_and_years():
    today = date.today()
    assert as_date("下个月5号") == str((today.replace(day=28) + timedelta(4)).replace(day=5))
    assert as_date("明年三月二十一日") == f"{today.year + 1}-03-21"
    assert as_date("二〇二七年十二月十日（周五）") == "2027-12-10"


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("3.30pm UTC", "15:30:00+00:00"),
        ("at 12am EST", "00:00:00-05:00"),
        ("noon GMT+5:30", "12:00:00+05:30"),
        ("evening 8:00 -0700", "20:00:00-07:00"),
        ("14:00-05:00", "14:00:00-05:00"),
        ("09:05:07 +02:00", "09:05:07+02:00"),
        ("北京时间下午三点一刻", "15:15:00+08:00"),
        ("北京时间中午12点半", "12:30:00+08:00"),
        ("北京时间上午九点零五分", "09:05:00+08:00"),
    ],
)
def test_times(text, meant):
    assert as_date_time(f"2027-03-05 {text}") == f"2027-03-05T{meant}"


def test_hours_from_now():
    for text in ("in 2 hours", "两小时后"):
        assert round((datetime.fromisoformat(as_date_time(text)) - datetime.now(UTC)) / timedelta(hours=1)) == 2


@pytest.mark.parametrize(
    "text",
    [
        *["after tomorrow", "not tomorrow", "yesterday tomorrow", "5-9 March 2027", "1,000 days ago", "in 1.5 days"],
        *["in 99999999999 days", "2 weeks", "13/04/27", "周五", "下周", "下周三点", "两三天后", "3月5日", "下个月32号"],
        *["2027年3月5日 星期一", "农历2027年1月1日", "明天或后天", "下周五之前", "下周五六"],
        *["2 hours after tomorrow", "tonight at 1am", "今晚1点"],
    ],
)
def test_no_day_is_guessed(text):
    assert answer(as_date, text) is None


@pytest.mark.parametrize(
    "text",
    [
        *[f"tomorrow {time}" for time in ("3-4pm", "3:30", "10:00 11:00", "10:00-11:00", "3pm ET", "morning 3pm")],
        *["明天3点", "明天晚上1点", "明天晚上12点", "2027-03-05+08:00", "0001-01-01 00:00"],
        *["2 hours after tomorrow", "2027-03-05 09:00-10:00"],
    ],
)
def test_no_time_is_guessed(text):
    assert answer(as_date_time, text) is None


@quickly
@given(
    st.datetimes(datetime(1900, 1, 1), datetime(2200, 1, 1)),
    st.sampled_from(["%d %B %Y", "%A, %b %d, %Y", "%d-%b-%Y", "%Y/%m/%d", "%Y年%m月%d日", "%d.%m.%Y", "%m/%d/%Y"]),
    st.sampled_from(["%H:%M", "at %I:%M %p"]),
)
def test_what_is_written_is_read_back_or_is_ambiguous(moment, day, time):
    is_ambiguous = day in ("%d.%m.%Y", "%m/%d/%Y") and moment.month != moment.day <= 12
    meant = None if is_ambiguous else moment.strftime("%Y-%m-%dT%H:%M:00+00:00")
    assert answer(as_date_time, moment.strftime(f"{day} {time} UTC")) == meant


@quickly
@given(st.lists(st.sampled_from([*"039:-/ 年月日点十下周五后٣", "9999", "in ", "days", "pm", "utc+", "today", "May"])))
def test_any_text_gives_a_date_or_none(pieces):
    for read in (as_date, as_date_time):
        if found := answer(read, "".join(pieces)):
            datetime.fromisoformat(found)
