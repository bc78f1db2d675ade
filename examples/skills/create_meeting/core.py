import fcntl
import json
import os
import uuid
from datetime import datetime, timedelta
from pathlib import Path


def create_meeting(title: str, date: str, start: str, minutes: int = 60, attendees: list[str] | None = None) -> dict:
    try:
        begins = datetime.strptime(f"{date} {start}", "%Y-%m-%d %H:%M")
    except ValueError:
        return {"error": "INVALID_TIME", "message": 'Write "date" as YYYY-MM-DD and "start" as HH:MM.'}
    ends = begins + timedelta(minutes=minutes)
    if ends <= begins or ends.date() != begins.date():
        return {"error": "INVALID_TIME", "message": "A meeting must end after it starts, and before midnight."}
    times = {"date": begins.date().isoformat(), "start": f"{begins:%H:%M}", "end": f"{ends:%H:%M}"}
    meeting = {"id": uuid.uuid4().hex[:12], "title": title, **times, "attendees": attendees or []}

    file = Path(os.environ.get("CALENDAR_FILE", "calendar.json"))
    with Path(f"{file}.lock").open("w") as lock:
        # Calls at the same time run in separate processes.
        fcntl.flock(lock, fcntl.LOCK_EX)
        try:
            meetings = json.loads(file.read_bytes()) if file.exists() else []
            clash = next((other["title"] for other in meetings if _overlap(meeting, other)), None)
        except (ValueError, KeyError, TypeError):
            return {"error": "BROKEN_CALENDAR", "message": f"{file} is not a JSON list of meetings."}
        if clash is not None:
            suggestion = 'Call "check_availability" to find a free time.'
            return {"error": "TIME_TAKEN", "message": f'That overlaps "{clash}".', "suggestion": suggestion}
        _replace(file, json.dumps([*meetings, meeting], ensure_ascii=False, indent=2))
    return meeting


def _overlap(one, other):
    return one["date"] == other["date"] and one["start"] < other["end"] and other["start"] < one["end"]


def _replace(file, text):
    """A call that is stopped half-way leaves the calendar as it was."""
    with (draft := Path(f"{file}.new")).open("w", encoding="utf-8") as written:
        written.write(text)
        written.flush()
        os.fsync(written.fileno())
    draft.replace(file)
