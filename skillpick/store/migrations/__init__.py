"""Bringing a store up to this release. Each step is a file in versions/, never edited once it has been released."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import Connection, func, select

from skillpick.errors import SkillpickError

VERSION_TABLE = "skillpick_format"
_LOCK = int.from_bytes(b"skillpck")


def migrate(connection: Connection, store: str) -> None:
    """Within the caller's transaction, so that a crash leaves the old format, and replicas take turns."""
    if connection.dialect.name == "postgresql":
        connection.execute(select(func.pg_advisory_xact_lock(_LOCK)))
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    try:
        command.upgrade(config, "head")
    except CommandError:
        raise SkillpickError(f"{store}: a later release of skillpick wrote this store. Upgrade to open it.") from None
