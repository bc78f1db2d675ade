"""What was published: a numbered list of changes, each with the versions that it wrote. Rows are only ever added."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal, NamedTuple, Self

from sqlalchemy import and_, exc, func, insert, select, update

from skillpick.store.database import Store
from skillpick.store.errors import NotFound
from skillpick.store.tables import changes, feedback, versions

Kind = Literal["skill", "example", "list"]
Action = Literal["publish", "retire", "withdraw"]
Key = tuple[Kind, str]


@dataclass(frozen=True)
class Change:
    id: int
    at: datetime
    author: str
    reason: str
    summary: str
    revision: str
    """Of the router that the change made."""


class Version(NamedTuple):
    """Of a skill under its full name, of an example under its feedback's number, or of a named list."""

    kind: Kind
    name: str
    action: Action
    """To retire hides the skill even if the files have it. To withdraw leaves it to the files."""
    content: Any = None
    replaced: Any = None
    """What was live before, which may have come from a file that has changed since."""
    base: str | None = None
    """The fingerprint of the skill in the files at the time, if they had it."""

    @property
    def key(self) -> Key:
        return self.kind, self.name


@dataclass(frozen=True)
class State:
    """The latest version of everything, as of one change."""

    number: int = 0
    versions: Mapping[Key, Version] = field(default_factory=dict)

    def of_kind(self, kind: Kind) -> Iterator[Version]:
        return (each for each in self.versions.values() if each.kind == kind and each.action != "withdraw")

    def listed(self, name: str) -> list[Any]:
        version = self.versions.get(("list", name))
        return (version and version.content) or []

    def after(self, written: Iterable[Version]) -> Self:
        newer = {version.key: version._replace(replaced=None) for version in written}
        return type(self)(self.number + 1, {**self.versions, **newer})


def latest(store: Store) -> Change | None:
    return next(iter(history(store, limit=1)), None)


def numbered(store: Store, number: int) -> Change:
    with store.reading() as connection:
        if row := connection.execute(select(changes).where(changes.c.id == number)).first():
            return Change(*row)
    raise NotFound(f"there is no change {number}. The history lists them.")


def history(store: Store, *, skill: str | None = None, before: int | None = None, limit: int) -> list[Change]:
    """Newest first; with a skill's full name, only the changes to it."""
    query = select(changes).order_by(changes.c.id.desc()).limit(limit)
    if skill is not None:
        query = query.join(versions).where(versions.c.kind == "skill", versions.c.name == skill)
    if before is not None:
        query = query.where(changes.c.id < before)
    with store.reading() as connection:
        return [Change(*row) for row in connection.execute(query)]


def written_by(store: Store, change: Change, *, skill: str | None = None, limit: int | None = None) -> list[Version]:
    query = select(*versions.c[Version._fields]).where(versions.c.change == change.id)
    if skill is not None:
        query = query.where(versions.c.kind == "skill", versions.c.name == skill)
    with store.reading() as connection:
        rows = connection.execute(query.order_by(versions.c.kind.desc(), versions.c.name).limit(limit))
        return [Version(*row) for row in rows]


def state_at(store: Store, number: int) -> State:
    if not number:
        return State()
    change = numbered(store, number)
    newest = (
        select(versions.c.kind, versions.c.name, func.max(versions.c.change).label("change"))
        .where(versions.c.change <= change.id)
        .group_by(versions.c.kind, versions.c.name)
        .subquery()
    )
    query = select(*versions.c["kind", "name", "action", "content", "base"]).join(
        newest, and_(*(versions.c[column.name] == column for column in newest.c))
    )
    with store.reading() as connection:
        found = (Version(**row) for row in connection.execute(query).mappings())
        return State(change.id, {version.key: version for version in found})


def commit(store: Store, change: Change, written: Sequence[Version]) -> bool:
    """False if another writer has taken the change's number, so that nobody builds on a state that they never saw."""
    with store.writing() as connection:
        try:
            connection.execute(insert(changes).values(vars(change)))
        except exc.IntegrityError:
            connection.rollback()
            return False
        connection.execute(insert(versions), [version._asdict() | {"change": change.id} for version in written])
        for example in (version for version in written if version.kind == "example"):
            status = "accepted" if example.action == "publish" else "pending"
            connection.execute(update(feedback).where(feedback.c.id == int(example.name)).values(status=status))
    return True
