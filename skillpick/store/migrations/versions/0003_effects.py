"""Each change keeps what it did to the cases."""

from alembic import op
from sqlalchemy import JSON, Column, Integer

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    for column in (Column("fixed", Integer), Column("broken", Integer), Column("effect", JSON(none_as_null=True))):
        op.add_column("skillpick_changes", column)
