from datetime import datetime, timedelta


def check_availability(meetings: list[dict], start: str = "09:00", end: str = "18:00", minutes: int = 60) -> dict:
    try:
        free_from, last = _time(start), _time(end)
        busy = sorted((_time(meeting["start"]), _time(meeting["end"])) for meeting in meetings)
    except ValueError:
        return {"error": "INVALID_TIME", "message": "Times are written HH:MM, from 00:00 to 23:59."}
    if last <= free_from:
        return {"error": "INVALID_TIME", "message": f'"end" must be later than {start}.'}

    slots = []
    for begins, ends in [*busy, (last, last)]:
        if (until := min(begins, last)) - free_from >= timedelta(minutes=minutes):
            slots.append({"start": f"{free_from:%H:%M}", "end": f"{until:%H:%M}"})
        free_from = max(free_from, ends)
    return {"available": bool(slots), "slots": slots}


def _time(text):
    return datetime.strptime(text, "%H:%M")
