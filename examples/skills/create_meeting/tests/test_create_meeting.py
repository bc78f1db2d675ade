import json

import pytest
from core import create_meeting


@pytest.fixture(autouse=True)
def calendar(tmp_path, monkeypatch):
    monkeypatch.setenv("CALENDAR_FILE", str(tmp_path / "work.json"))
    return tmp_path / "work.json"


def test_a_meeting_is_saved(calendar):
    meeting = create_meeting("评审", "2027-03-01", "9:30", 45, ["Ana"])
    assert (meeting["start"], meeting["end"], meeting["attendees"]) == ("09:30", "10:15", ["Ana"])
    assert json.loads(calendar.read_bytes()) == [meeting]


def test_meetings_may_touch_but_not_overlap(calendar):
    create_meeting("First", "2027-03-01", "10:00")
    assert create_meeting("Second", "2027-03-01", "10:59")["error"] == "TIME_TAKEN"
    create_meeting("Third", "2027-03-01", "11:00")
    create_meeting("Fourth", "2027-03-02", "10:00")
    assert [meeting["title"] for meeting in json.loads(calendar.read_bytes())] == ["First", "Third", "Fourth"]


@pytest.mark.parametrize("when", [("2027-02-30", "10:00"), ("2027-03-01", "23:30"), ("2027-03-01", "10:00", 0)])
def test_illegal_times(calendar, when):
    assert create_meeting("Review", *when)["error"] == "INVALID_TIME"
    assert not calendar.exists()


def test_a_broken_calendar_is_left_alone(calendar):
    calendar.write_text("[{")
    assert create_meeting("Review", "2027-03-01", "10:00")["error"] == "BROKEN_CALENDAR"
    assert calendar.read_text() == "[{"
