"""A history for each catalogue. A version's base becomes what the files held, where it was a fingerprint of that."""

import json
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from alembic import op
from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    DateTime,
    ForeignKeyConstraint,
    Integer,
    PrimaryKeyConstraint,
    Row,
    Text,
    column,
    select,
    table,
)

from skillpick.index.cache import fingerprint

revision = "0002"
down_revision = "0001"

Number = BigInteger().with_variant(Integer(), "sqlite")
Document = JSON(none_as_null=True)


def upgrade() -> None:
    texts = (column(name, Text) for name in ("kind", "name", "action", "base"))
    old = table(
        "skillpick_versions", *texts, column("change"), column("content", Document), column("replaced", Document)
    )
    rows = op.get_bind().execute(select(old).order_by(old.c.kind, old.c.name)).all()
    # SQLite cannot alter a primary key, so both tables are made anew.
    op.execute("CREATE TABLE skillpick_old_changes AS SELECT * FROM skillpick_changes")
    op.drop_table("skillpick_versions")
    op.drop_table("skillpick_changes")
    op.create_table(
        "skillpick_changes",
        Column("history", Number),
        Column("id", Number, autoincrement=False),
        Column("at", DateTime(timezone=True), nullable=False),
        *(Column(name, Text, nullable=False) for name in ("author", "reason", "summary", "revision")),
        PrimaryKeyConstraint("history", "id", name="skillpick_changes_pk"),
    )
    op.execute("INSERT INTO skillpick_changes SELECT 1, * FROM skillpick_old_changes")
    op.drop_table("skillpick_old_changes")
    versions = op.create_table(
        "skillpick_versions",
        Column("history", Number),
        Column("kind", Text),
        Column("name", Text),
        Column("change", Number),
        Column("action", Text, nullable=False),
        *(Column(name, Document) for name in ("content", "replaced", "base")),
        Column("in_files", Boolean, nullable=False),
        PrimaryKeyConstraint("history", "kind", "name", "change", name="skillpick_versions_pk"),
        ForeignKeyConstraint(
            ["history", "change"],
            ["skillpick_changes.history", "skillpick_changes.id"],
            name="skillpick_versions_history_fk",
        ),
    )
    op.create_index("skillpick_versions_change_ix", "skillpick_versions", ["change"])
    op.bulk_insert(
        versions, [new for _, its in groupby(rows, lambda row: (row.kind, row.name)) for new in _converted(list(its))]
    )
    for name in ("skillpick_feedback", "skillpick_evaluations"):
        op.add_column(name, Column("history", Number, nullable=False, server_default="1"))


def _converted(rows: Sequence[Row[Any]]) -> Iterator[dict[str, Any]]:
    """Of one skill, list or example. What a fingerprint stood for was published, or replaced, by one of them."""
    known = {
        fingerprint(json.dumps(content["definition"]))[:16]: content
        for row in rows
        for content in (row.content, row.replaced)
        if content and row.kind == "skill"
    }
    for row in rows:
        base = known.get(row.base)
        yield row._asdict() | {
            "history": 1,
            # To withdraw an edit left the skill to its file, and the content says what the file held.
            "action": "publish" if row.action == "withdraw" and row.content else row.action,
            "base": None if repr(base) == repr(row.content) else base,
            "in_files": bool(row.base or (row.kind == "list" and row.content)),
        }
