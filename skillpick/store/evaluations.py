"""The reports of recent evaluations."""

from typing import Any

from sqlalchemy import delete, insert, select

from skillpick.store.database import Store
from skillpick.store.errors import NotFound
from skillpick.store.tables import evaluations, now

_KEPT = 100


def add(store: Store, report: dict[str, Any]) -> dict[str, Any]:
    row = {"at": now(), "content": report}
    with store.writing() as connection:
        number = connection.execute(insert(evaluations).values(row).returning(evaluations.c.id)).scalar_one()
        connection.execute(delete(evaluations).where(evaluations.c.id <= number - _KEPT))
    return {"at": row["at"], **report}


def latest(store: Store) -> dict[str, Any]:
    with store.reading() as connection:
        if row := connection.execute(select(evaluations).order_by(evaluations.c.id.desc()).limit(1)).first():
            return {"at": row.at, **row.content}
    raise NotFound("no evaluation has been run yet.")
