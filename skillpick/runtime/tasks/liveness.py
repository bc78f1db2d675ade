"""Which workers are alive. Each holds a lock on its name, which is released however its process ends."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from urllib.parse import quote

from filelock import FileLock, Timeout
from sqlalchemy import func, select

from skillpick.store.database import Store


def try_lock(store: Store, name: str) -> AbstractContextManager[bool]:
    """Holds the name if no live process does, and says whether it could."""
    return _advisory_lock(store, name) if store.shared else _file_lock(store, name)


@contextmanager
def _advisory_lock(store: Store, name: str) -> Iterator[bool]:
    key = func.hashtextextended(f"skillpick worker {name}", 0)
    with store.reading() as connection:
        connection.execution_options(isolation_level="AUTOCOMMIT")
        # By default the server takes two hours to notice that a machine has gone.
        for setting in ("tcp_keepalives_idle", "tcp_keepalives_interval", "tcp_keepalives_count"):
            connection.execute(select(func.set_config(setting, "5", False)))
        is_free = bool(connection.scalar(select(func.pg_try_advisory_lock(key))))
        try:
            yield is_free
        finally:
            if is_free:
                connection.invalidate()


@contextmanager
def _file_lock(store: Store, name: str) -> Iterator[bool]:
    lock = FileLock(Path(f"{store}.workers", quote(name, safe="")), thread_local=False)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        yield False
        return
    try:
        yield True
    finally:
        Path(lock.lock_file).unlink(missing_ok=True)
        lock.release()
