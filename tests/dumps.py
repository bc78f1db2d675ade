"""Stores as released versions wrote them, from dumps of SQLite files."""

import sqlite3
from contextlib import closing
from pathlib import Path

from alembic import command
from alembic.config import Config
from sqlalchemy import MetaData, create_engine, insert, select

from skillpick.store import migrations


def restore(dump, address):
    """For PostgreSQL, the tables are made by the dump's own migrations, and its rows are copied in."""
    shared = address.startswith("postgresql")
    with closing(sqlite3.connect(":memory:" if shared else address)) as connection:
        connection.executescript(dump.read_text("utf-8"))
        if shared:
            _copy(connection, address.replace("postgresql", "postgresql+psycopg", 1))


def _copy(sqlite, url):
    ((released,),) = sqlite.execute(f"SELECT version_num FROM {migrations.VERSION_TABLE}")
    source, target = create_engine("sqlite://", creator=lambda: sqlite), create_engine(url)
    with source.connect() as old, target.begin() as new:
        config = Config(attributes={"connection": new})
        config.set_main_option("script_location", str(Path(migrations.__file__).parent))
        command.upgrade(config, released)
        (tables := MetaData()).reflect(old)
        for table in (each for each in tables.sorted_tables if each.name != migrations.VERSION_TABLE):
            for row in old.execute(select(table)).mappings():
                new.execute(insert(table).values(dict(row)))
    target.dispose()
