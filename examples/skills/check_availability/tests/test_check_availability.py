import pytest
from core import check_availability


def free(*busy, **options):
    meetings = [dict(zip(("start", "end"), times.split("-"), strict=True)) for times in busy]
    found = check_availability(meetings, **options)
    assert found["available"] == bool(found["slots"])
    return [f"{slot['start']}-{slot['end']}" for slot in found["slots"]]


def test_gaps_between_meetings():
    assert free() == ["09:00-18:00"]
    assert free("13:00-14:00", "09:30-11:00") == ["11:00-13:00", "14:00-18:00"]


def test_meetings_that_overlap_or_lie_outside():
    assert free("07:00-11:00", "09:30-10:00", "19:00-20:00", end="12:00") == ["11:00-12:00"]


def test_a_gap_must_be_long_enough():
    assert free("09:00-11:00", end="12:00", minutes=60) == ["11:00-12:00"]
    assert free("09:00-11:00", end="12:00", minutes=61) == []


@pytest.mark.parametrize("options", [{"start": "25:00"}, {"start": "noon"}, {"start": "12:00", "end": "12:00"}])
def test_illegal_times(options):
    assert check_availability([], **options)["error"] == "INVALID_TIME"
