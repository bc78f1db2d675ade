import calendar
import datetime


def date_utils(
    operation: str, date: str | None = None, days: int = 0, months: int = 0, until: str | None = None
) -> dict:
    try:
        day = datetime.date.fromisoformat(date) if date else datetime.date.today()
        if operation == "describe":
            return _described(day)
        if operation == "add":
            return _described(_months_later(day, months) + datetime.timedelta(days))
        if operation != "difference":
            return {"error": "UNKNOWN_OPERATION", "message": "The operation is describe, add or difference."}
        if not until:
            return {"status": "need_user_input", "message": "Until which date should the days be counted?"}
        return _described(day) | {"days": (datetime.date.fromisoformat(until) - day).days}
    except (ValueError, OverflowError) as error:
        return {"error": "INVALID_DATE", "message": f"That is no date between the years 1 and 9999: {error}."}


def _months_later(day, months):
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return datetime.date(year, month + 1, min(day.day, calendar.monthrange(year, month + 1)[1]))


def _described(day):
    return {"date": day.isoformat(), "weekday": calendar.day_name[day.weekday()], "iso_week": day.isocalendar().week}
