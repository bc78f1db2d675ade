"""What went live: a numbered list of changes, each with the versions that it wrote. Rows are only ever added."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal, NamedTuple, Self

from sqlalchemy import ColumnElement, Connection, Select, and_, exc, func, insert, select, update

from skillpick.store.database import Store
from skillpick.store.errors import Conflict, NotFound
from skillpick.store.tables import changes, feedback, versions

Kind = Literal["skill", "example", "list", "setup"]
Action = Literal["publish", "retire", "withdraw"]
Key = tuple[Kind, str]


@dataclass(frozen=True)
class Change:
    id: int
    """Its number. The first read of the files is 0."""
    at: datetime
    """When it was made."""
    author: str
    """The name of the token, or of whoever published it. An edit to the files is by "files"."""
    reason: str
    """Why, in the author's words."""
    summary: str
    """What it touched."""
    revision: str
    """Of the router that the change made."""
    fixed: int | None = None
    """How many cases it fixed, if it was measured."""
    broken: int | None = None
    """How many cases it broke, if it was measured."""


class Version(NamedTuple):
    """Of a skill under its full name, an example, a named list, or the service's setup.

    An example is named by its feedback's number or, if a model wrote it, with its skill's `taught_prefix`.
    """

    kind: Kind
    name: str
    action: Action = "withdraw"
    """A retired skill stays out whatever its file does. A withdrawn one returns if it is added to the files again."""
    content: Any = None
    replaced: Any = None
    """What there was before, for showing the difference."""
    base: Any = None
    """The content as the files last had it: the common ancestor when their next edit is merged."""
    in_files: bool = False

    @property
    def key(self) -> Key:
        return self.kind, self.name


def taught_prefix(full_name: str) -> str:
    return f"{full_name}#"


@dataclass(frozen=True)
class State:
    """The latest version of everything, as of one change."""

    number: int = 0
    versions: Mapping[Key, Version] = field(default_factory=dict)

    def of_kind(self, kind: Kind, action: Action = "publish") -> Iterator[Version]:
        return (each for each in self.versions.values() if each.kind == kind and each.action == action)

    def get(self, kind: Kind, name: str) -> Version:
        """What never existed counts as withdrawn."""
        return self.versions.get((kind, name)) or Version(kind, name)

    def listed(self, name: str) -> list[Any]:
        version = self.get("list", name)
        return version.content if version.action == "publish" else []

    def after(self, written: Iterable[Version], number: int) -> Self:
        newer = {version.key: version._replace(replaced=None) for version in written}
        return type(self)(number, {**self.versions, **newer})


@dataclass(frozen=True)
class History:
    """The changes of one catalogue. A SQLite store has a history for each catalogue that was served from it."""

    store: Store
    id: int = 1

    @classmethod
    def all_in(cls, store: Store) -> list[Self]:
        """The one that changed last comes first."""
        query = select(changes.c.history).group_by(changes.c.history).order_by(func.max(changes.c.at).desc())
        with store.reading() as connection:
            return [cls(store, number) for number in connection.scalars(query)]

    def latest(self) -> Change | None:
        return next(iter(self.listed(limit=1)), None)

    def numbered(self, number: int) -> Change:
        with self.store.reading() as connection:
            if row := connection.execute(self._changes().where(changes.c.id == number)).first():
                return Change(*row)
        raise NotFound(f"there is no change {number}. The history lists them.")

    def effect_of(self, change: Change) -> Any:
        query = self._changes().where(changes.c.id == change.id).with_only_columns(changes.c.effect)
        with self.store.reading() as connection:
            return connection.scalar(query)

    def listed(self, *, skill: str | None = None, before: int | None = None, limit: int) -> list[Change]:
        """Newest first; with a skill's full name, only the changes to it."""
        query = self._changes().order_by(changes.c.id.desc()).limit(limit)
        if skill is not None:
            query = query.join(versions).where(_concerns(skill)).distinct()
        if before is not None:
            query = query.where(changes.c.id < before)
        with self.store.reading() as connection:
            return [Change(*row) for row in connection.execute(query)]

    def written_by(self, change: Change, *, skill: str | None = None, limit: int | None = None) -> list[Version]:
        query = self._versions().where(versions.c.change == change.id)
        if skill is not None:
            query = query.where(_concerns(skill))
        query = query.order_by(versions.c.kind.desc(), versions.c.name).limit(limit)
        return [version for _, version in self._read(query)]

    def versions_of(self, key: Key) -> list[tuple[int, Version]]:
        """Oldest first, each with the number of its change."""
        query = self._versions().where(versions.c.kind == key[0], versions.c.name == key[1])
        return self._read(query.order_by(versions.c.change))

    def state_at(self, number: int) -> State:
        newest = (
            select(versions.c.kind, versions.c.name, func.max(versions.c.change).label("change"))
            .where(versions.c.history == self.id, versions.c.change <= number)
            .group_by(versions.c.kind, versions.c.name)
            .subquery()
        )
        query = self._versions().join(newest, and_(*(versions.c[column.name] == column for column in newest.c)))
        return State().after((version for _, version in self._read(query)), number)

    def state_after(self, change: Change | None) -> State:
        """Before any change, it is empty."""
        return self.state_at(change.id) if change else State()

    def commit(
        self, change: Change, written: Sequence[Version], effect: Any = None, *, accepting: bool = False
    ) -> bool:
        """False if another writer has taken the change's number, so that nobody builds on a state they never saw.

        If it is `accepting` feedback, that must still be pending.
        """
        with self.store.writing() as connection:
            try:
                connection.execute(insert(changes).values(vars(change) | {"history": self.id, "effect": effect}))
            except exc.IntegrityError:
                connection.rollback()
                return False
            rows = [_row(version) | {"history": self.id, "change": change.id} for version in written]
            connection.execute(insert(versions), rows)
            _settle_feedback(connection, written, accepting)
        return True

    def _changes(self) -> "Select[*tuple[Any, ...]]":
        return select(*changes.c[tuple(Change.__annotations__)]).where(changes.c.history == self.id)

    def _versions(self) -> "Select[*tuple[Any, ...]]":
        return select(versions.c.change, *versions.c[Version._fields]).where(versions.c.history == self.id)

    def _read(self, query: "Select[*tuple[Any, ...]]") -> list[tuple[int, Version]]:
        with self.store.reading() as connection:
            return [(number, _version(fields)) for number, *fields in connection.execute(query)]


def _concerns(skill: str) -> ColumnElement[bool]:
    prefix = taught_prefix(skill)
    is_taught = (versions.c.kind == "example") & (func.substr(versions.c.name, 1, len(prefix)) == prefix)
    return ((versions.c.kind == "skill") & (versions.c.name == skill)) | is_taught


def _row(version: Version) -> dict[str, Any]:
    """Most versions are just what the files have, so their base is not stored a second time."""
    unedited = version.in_files and version.base is version.content
    return version._asdict() | {"base": None if unedited else version.base}


def _version(fields: Sequence[Any]) -> Version:
    version = Version(*fields)
    return version._replace(base=version.content) if version.in_files and version.base is None else version


def _settle_feedback(connection: Connection, written: Sequence[Version], accepting: bool) -> None:
    """An example that a correction replaces is dismissed. One that is rolled back waits for a new decision."""
    for example in (version for version in written if version.kind == "example" and version.name.isdigit()):
        status = "accepted" if example.action == "publish" else "dismissed" if accepting else "pending"
        settle = update(feedback).where(feedback.c.id == int(example.name)).values(status=status)
        if not (accepting and status == "accepted"):
            connection.execute(settle)
        elif not connection.execute(settle.where(feedback.c.status == "pending")).rowcount:
            raise Conflict(f"feedback {example.name} was dismissed meanwhile, so nothing has changed.")
