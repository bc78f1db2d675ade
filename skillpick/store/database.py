"""The connection to SQLite or PostgreSQL."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock
from sqlalchemy import URL, Connection, Engine, create_engine, event, exc, make_url

from skillpick.errors import SkillpickError
from skillpick.store.errors import Unavailable
from skillpick.store.migrations import migrate

_PATIENCE = 10
"""Seconds to wait for a lock or for a free connection."""
# Without these, a server that vanishes from the network holds its callers for a quarter of an hour.
_POSTGRES = {"connect_timeout": "3", "tcp_user_timeout": "10000", "keepalives_idle": "5", "keepalives_interval": "2"}
_EXPECTED = "expected a SQLite file or postgresql://USER:PASSWORD@HOST/DATABASE, with any @ in the password as %40"


class Store:
    """Opening it brings its tables up to date. Safe to share between threads."""

    def __init__(self, address: str | os.PathLike[str], *, create: bool = True) -> None:
        self.url = _url(str(address))
        self.shared = self.url.get_backend_name() == "postgresql"
        """Whether replicas on other machines may be using it."""
        if not (create or self.shared or Path(str(self)).exists()):
            raise SkillpickError(f"{self}: there is no store here. Name one with --store, or run serve or publish.")
        self._engine = _postgres(self.url) if self.shared else _sqlite(self.url)
        try:
            with nullcontext() if self.shared else _private(Path(str(self))), self.writing() as connection:
                migrate(connection, str(self))
        except OSError as error:
            raise SkillpickError(f"{self}: cannot be written: {error.strerror}. Name another --store.") from None

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        try:
            with self._engine.connect() as connection:
                yield connection
        except (exc.DBAPIError, exc.TimeoutError) as error:
            raise Unavailable(f"the store {self} cannot be used: {self._cause(error)}.") from None

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """One transaction, which is on disk when the block ends."""
        with self.reading() as connection, connection.begin():
            if not self.shared:
                # Otherwise a transaction that reads first fails at once if another has written since.
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    @property
    def engine(self) -> Engine:
        """For a library that keeps tables of its own here."""
        return self._engine

    def close(self) -> None:
        self._engine.dispose()

    def __str__(self) -> str:
        """Without the password, which may also be among the URL's parameters."""
        url = self.url
        return str(
            URL.create("postgresql", None, None, url.host, url.port, url.database) if self.shared else url.database
        )

    def _cause(self, error: exc.SQLAlchemyError) -> str:
        # The lines after the first may quote the row.
        cause = str(getattr(error, "orig", "every connection is busy")).partition("\n")[0].removesuffix(".")
        return cause.replace(self.url.password, "***") if self.url.password else cause


def _url(address: str) -> URL:
    try:
        url = make_url(address) if "://" in address else URL.create("sqlite", database=address)
    except (exc.ArgumentError, ValueError):
        raise SkillpickError(f"store: {_EXPECTED}.") from None
    if url.get_backend_name() in ("postgres", "postgresql") and "@" not in f"{url.host}{url.database}":
        return url.set(drivername="postgresql+psycopg", query={**_POSTGRES, **url.query})
    # A file name such as "host=db password=..." is a slip, and must not be repeated in a message.
    if url.drivername != "sqlite" or url.database in (None, "", ":memory:") or "password=" in address:
        raise SkillpickError(f"store: {_EXPECTED}.")
    return url


@contextmanager
def _private(file: Path) -> Iterator[None]:
    """Opens a SQLite store for its owner alone, since it holds requests and arguments. Its log gets the same mode."""
    # SQLite does not wait for the lock that switching to its write-ahead log needs.
    with FileLock(f"{file}.lock"):
        if not file.exists():
            file.touch(0o600)
        yield
    # Access that was given to a group alone was meant, and stays.
    for part in (Path(f"{file.resolve()}{suffix}") for suffix in ("", "-wal", "-shm")):
        with suppress(FileNotFoundError, PermissionError):
            if part.stat().st_mode & stat.S_IRWXO:
                part.chmod(0o600)


def _postgres(url: URL) -> Engine:
    return create_engine(url, hide_parameters=True, pool_timeout=_PATIENCE, pool_pre_ping=True)


def _sqlite(url: URL) -> Engine:
    engine = create_engine(url, hide_parameters=True, pool_timeout=_PATIENCE, connect_args={"timeout": _PATIENCE})

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        for pragma in ("journal_mode = WAL", "synchronous = FULL", "foreign_keys = ON", "secure_delete = ON"):
            connection.execute(f"PRAGMA {pragma}")

    return engine
