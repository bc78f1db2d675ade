import datetime
import json

import pytest
from core import get_today_meetings


@pytest.fixture(autouse=True)
def calendar(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path / "calendar.json"


def test_a_days_meetings_come_in_order(calendar):
    times = [("2027-03-01", "14:00"), ("2027-03-02", "08:00"), ("2027-03-01", "09:00")]
    calendar.write_text(json.dumps([{"date": date, "start": start} for date, start in times]))
    assert [meeting["start"] for meeting in get_today_meetings("2027-03-01")["meetings"]] == ["09:00", "14:00"]


def test_today_without_a_calendar():
    assert get_today_meetings() == {"date": datetime.date.today().isoformat(), "meetings": []}


def test_illegal_input(calendar):
    assert get_today_meetings("2027-02-30")["error"] == "INVALID_DATE"
    calendar.write_text("[{")
    assert get_today_meetings()["error"] == "BROKEN_CALENDAR"
