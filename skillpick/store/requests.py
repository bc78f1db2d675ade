"""Requests that were recorded, each as a row of a case file."""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from typing import Any

from sqlalchemy import delete, insert, select

from skillpick.settings import Recording
from skillpick.store.database import Store
from skillpick.store.tables import now, requests


def add(store: Store, rows: Sequence[dict[str, Any]]) -> None:
    at = now()
    with store.writing() as connection:
        connection.execute(insert(requests), [{"at": at, "content": row} for row in rows])


def prune(store: Store, limits: Recording) -> None:
    first_too_many = select(requests.c.id).order_by(requests.c.id.desc()).offset(limits.max_requests).limit(1)
    with store.writing() as connection:
        connection.execute(delete(requests).where(requests.c.at < now() - timedelta(days=limits.max_days)))
        connection.execute(delete(requests).where(requests.c.id <= first_too_many.scalar_subquery()))


def newest_first(store: Store) -> Iterator[dict[str, Any]]:
    query = select(requests.c.content).order_by(requests.c.id.desc()).execution_options(yield_per=1000)
    with store.reading() as connection:
        yield from connection.scalars(query)
