"""What users said that a request should have gone to."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from sqlalchemy import Row, func, insert, select, update

from skillpick.skills.case import Case
from skillpick.store.database import Store
from skillpick.store.errors import Conflict, NotFound
from skillpick.store.tables import feedback, now

Status = Literal["pending", "accepted", "dismissed"]
MOST_PENDING = 10_000


@dataclass(frozen=True)
class Feedback:
    id: int
    at: datetime
    author: str
    status: Status
    case: Case


def add(store: Store, case: Case, author: str) -> Feedback:
    row = {"at": now(), "author": author, "status": "pending", "content": case.model_dump(exclude_defaults=True)}
    with store.writing() as connection:
        if connection.execute(select(func.count()).where(feedback.c.status == "pending")).scalar_one() >= MOST_PENDING:
            raise Conflict(f"{MOST_PENDING:,} pieces of feedback wait, which is the limit. Accept or dismiss some.")
        return _feedback(connection.execute(insert(feedback).values(row).returning(feedback)).one())


def numbered(store: Store, number: int) -> Feedback:
    with store.reading() as connection:
        if row := connection.execute(select(feedback).where(feedback.c.id == number)).first():
            return _feedback(row)
    raise NotFound(f"there is no feedback {number}.")


def listed(store: Store, status: Status, *, before: int | None = None, limit: int | None = None) -> list[Feedback]:
    """Newest first."""
    query = select(feedback).where(feedback.c.status == status).order_by(feedback.c.id.desc()).limit(limit)
    with store.reading() as connection:
        return list(map(_feedback, connection.execute(query.where(feedback.c.id < before) if before else query)))


def dismiss(store: Store, number: int) -> Feedback:
    """Accepted feedback stays as it is: only a change can take an example out of the router."""
    with store.writing() as connection:
        pending = update(feedback).where(feedback.c.id == number, feedback.c.status == "pending")
        connection.execute(pending.values(status="dismissed"))
    return numbered(store, number)


def _feedback(row: Row[Any]) -> Feedback:
    return Feedback(row.id, row.at, row.author, row.status, Case.model_validate(row.content))
