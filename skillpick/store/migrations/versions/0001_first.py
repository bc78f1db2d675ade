"""Changes and their versions, feedback, recorded requests and evaluations."""

from alembic import op
from sqlalchemy import JSON, BigInteger, Column, DateTime, ForeignKey, Integer, PrimaryKeyConstraint, Text

revision = "0001"
down_revision = None

Number = BigInteger().with_variant(Integer(), "sqlite")
Moment = DateTime(timezone=True)


def upgrade() -> None:
    op.create_table(
        "skillpick_changes",
        Column("id", Number, autoincrement=False),
        Column("at", Moment, nullable=False),
        Column("author", Text, nullable=False),
        Column("reason", Text, nullable=False),
        Column("summary", Text, nullable=False),
        Column("revision", Text, nullable=False),
        PrimaryKeyConstraint("id", name="skillpick_changes_pk"),
    )
    op.create_table(
        "skillpick_versions",
        Column("kind", Text),
        Column("name", Text),
        Column("change", Number, ForeignKey("skillpick_changes.id", name="skillpick_versions_change_fk")),
        Column("action", Text, nullable=False),
        Column("content", JSON),
        Column("replaced", JSON),
        Column("base", Text),
        PrimaryKeyConstraint("kind", "name", "change", name="skillpick_versions_pk"),
    )
    op.create_index("skillpick_versions_change_ix", "skillpick_versions", ["change"])
    op.create_table(
        "skillpick_feedback",
        Column("id", Number),
        Column("at", Moment, nullable=False),
        Column("author", Text, nullable=False),
        Column("status", Text, nullable=False),
        Column("content", JSON, nullable=False),
        PrimaryKeyConstraint("id", name="skillpick_feedback_pk"),
        sqlite_autoincrement=True,
    )
    op.create_index("skillpick_feedback_status_ix", "skillpick_feedback", ["status"])
    for table in ("skillpick_requests", "skillpick_evaluations"):
        op.create_table(
            table,
            Column("id", Number),
            Column("at", Moment, nullable=False),
            Column("content", JSON, nullable=False),
            PrimaryKeyConstraint("id", name=f"{table}_pk"),
        )
    op.create_index("skillpick_requests_at_ix", "skillpick_requests", ["at"])
