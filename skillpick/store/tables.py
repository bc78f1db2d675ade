"""The tables as they are today. Every change to them needs a migration."""

from datetime import UTC, datetime

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    DateTime,
    Dialect,
    ForeignKeyConstraint,
    Integer,
    MetaData,
    Table,
    Text,
    TypeDecorator,
)

from skillpick.index.pieces import well_formed


class Moment(TypeDecorator[datetime]):
    """In UTC, which SQLite does not remember."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and (value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC))


class Prose(TypeDecorator[str]):
    """Without the one character that PostgreSQL's text cannot hold."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return value and well_formed(value).replace("\0", "\ufffd")


def now() -> datetime:
    return datetime.now(UTC)


# SQLite numbers rows by itself only in a column of exactly this type, which has 64 bits there.
Number = BigInteger().with_variant(Integer(), "sqlite")
# Not JSONB, which sorts keys: a model reads a tool's arguments in the order that their author chose.
Document = JSON(none_as_null=True)

metadata = MetaData(
    naming_convention={
        "pk": "%(table_name)s_pk",
        "ix": "%(table_name)s_%(column_0_name)s_ix",
        "uq": "%(table_name)s_%(column_0_name)s_uq",
        "fk": "%(table_name)s_%(column_0_name)s_fk",
    }
)

changes = Table(
    "skillpick_changes",
    metadata,
    Column("history", Number, primary_key=True),
    Column("id", Number, primary_key=True, autoincrement=False),
    Column("at", Moment, nullable=False),
    Column("author", Prose, nullable=False),
    Column("reason", Prose, nullable=False),
    Column("summary", Prose, nullable=False),
    Column("revision", Text, nullable=False),
    Column("fixed", Integer),
    Column("broken", Integer),
    Column("effect", Document),
)

versions = Table(
    "skillpick_versions",
    metadata,
    Column("history", Number, primary_key=True),
    Column("kind", Text, primary_key=True),
    Column("name", Prose, primary_key=True),
    Column("change", Number, primary_key=True, index=True),
    Column("action", Text, nullable=False),
    Column("content", Document),
    Column("replaced", Document),
    Column("base", Document),
    Column("in_files", Boolean, nullable=False),
    ForeignKeyConstraint(["history", "change"], [changes.c.history, changes.c.id]),
)

feedback = Table(
    "skillpick_feedback",
    metadata,
    Column("id", Number, primary_key=True),
    Column("at", Moment, nullable=False),
    Column("author", Prose, nullable=False),
    Column("status", Text, nullable=False, index=True),
    Column("content", Document, nullable=False),
    Column("history", Number, nullable=False, server_default="1"),
    sqlite_autoincrement=True,
)

requests = Table(
    "skillpick_requests",
    metadata,
    Column("id", Number, primary_key=True),
    Column("at", Moment, nullable=False, index=True),
    Column("content", Document, nullable=False),
)

evaluations = Table(
    "skillpick_evaluations",
    metadata,
    Column("id", Number, primary_key=True),
    Column("at", Moment, nullable=False),
    Column("content", Document, nullable=False),
    Column("history", Number, nullable=False, server_default="1"),
)
