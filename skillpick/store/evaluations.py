"""The reports of recent evaluations."""

from typing import Any

from sqlalchemy import delete, insert, select

from skillpick.store.changes import History
from skillpick.store.errors import NotFound
from skillpick.store.tables import evaluations, now

_KEPT = 100


def add(history: History, report: dict[str, Any]) -> dict[str, Any]:
    row = {"at": now(), "content": report, "history": history.id}
    with history.store.writing() as connection:
        number = connection.execute(insert(evaluations).values(row).returning(evaluations.c.id)).scalar_one()
        old = evaluations.c.history == history.id, evaluations.c.id <= number - _KEPT
        connection.execute(delete(evaluations).where(*old))
    return {"at": row["at"], **report}


def latest(history: History) -> dict[str, Any]:
    query = select(evaluations).where(evaluations.c.history == history.id).order_by(evaluations.c.id.desc())
    with history.store.reading() as connection:
        if row := connection.execute(query.limit(1)).first():
            return {"at": row.at, **row.content}
    raise NotFound("no evaluation has been run yet.")
