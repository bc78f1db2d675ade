"""What users said that a request should have gone to."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Literal

from sqlalchemy import Row, Select, delete, func, insert, select, update

from skillpick.settings import Recording
from skillpick.skills.case import Case
from skillpick.store.changes import History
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


def add(history: History, case: Case, author: str, *, most_pending: int = MOST_PENDING) -> Feedback:
    content = case.model_dump(mode="json", exclude_defaults=True)
    row = {"history": history.id, "at": now(), "author": author, "status": "pending", "content": content}
    pending = _all(history).where(feedback.c.status == "pending").with_only_columns(func.count())
    with history.store.writing() as connection:
        if connection.execute(pending).scalar_one() >= most_pending:
            raise Conflict(f"{most_pending:,} pieces of feedback wait, which is the limit. Accept or dismiss some.")
        return _feedback(connection.execute(insert(feedback).values(row).returning(feedback)).one())


def numbered(history: History, numbers: Collection[int]) -> list[Feedback]:
    with history.store.reading() as connection:
        found = {row.id: _feedback(row) for row in connection.execute(_all(history).where(feedback.c.id.in_(numbers)))}
    for number in (number for number in numbers if number not in found):
        raise NotFound(f"there is no feedback {number}.")
    return [found[number] for number in numbers]


def listed(history: History, status: Status, *, before: int | None = None, limit: int | None = None) -> list[Feedback]:
    """Newest first."""
    query = _all(history).where(feedback.c.status == status).order_by(feedback.c.id.desc()).limit(limit)
    with history.store.reading() as connection:
        return list(
            map(_feedback, connection.execute(query.where(feedback.c.id < before) if before is not None else query))
        )


def mark(history: History, numbers: Collection[int], status: Literal["pending", "dismissed"]) -> None:
    """Accepted feedback stays as it is: only a change can take an example out of the router."""
    undecided = feedback.c.history == history.id, feedback.c.id.in_(numbers), feedback.c.status != "accepted"
    with history.store.writing() as connection:
        connection.execute(update(feedback).where(*undecided).values(status=status))


def prune(store: Store, author: str, limits: Recording) -> None:
    """That author's feedback was recorded and not sent, so unless it is accepted it is kept no longer than requests."""
    old = feedback.c.at < now() - timedelta(days=limits.max_days)
    with store.writing() as connection:
        connection.execute(delete(feedback).where(feedback.c.author == author, feedback.c.status != "accepted", old))


def _all(history: History) -> Select[Any]:
    return select(feedback).where(feedback.c.history == history.id)


def _feedback(row: Row[Any]) -> Feedback:
    return Feedback(row.id, row.at, row.author, row.status, Case.model_validate(row.content))
