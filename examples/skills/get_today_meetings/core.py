import datetime
import json
import os
from pathlib import Path


def get_today_meetings(date: str | None = None) -> dict:
    file = Path(os.environ.get("CALENDAR_FILE", "calendar.json"))
    try:
        day = (datetime.date.fromisoformat(date) if date else datetime.date.today()).isoformat()
    except ValueError:
        return {"error": "INVALID_DATE", "message": f'"{date}" is not a date as YYYY-MM-DD.'}
    try:
        meetings = [each for each in json.loads(file.read_bytes()) if each["date"] == day] if file.exists() else []
        return {"date": day, "meetings": sorted(meetings, key=lambda meeting: meeting["start"])}
    except (ValueError, KeyError, TypeError):
        return {"error": "BROKEN_CALENDAR", "message": f"{file} is not a JSON list of meetings."}
