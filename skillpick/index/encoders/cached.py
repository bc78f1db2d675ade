"""An encoder that embeds each text once, and its two caches. They hold hashes of the texts, never the texts."""

import sqlite3
import threading
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from functools import cache
from itertools import islice
from typing import TypeVar

import numpy as np
from cachetools import LRUCache

from skillpick.index.arrays import Floats
from skillpick.index.cache import cache_dir, fingerprint, warn_unwritable
from skillpick.index.encoders.base import Encoder, Passage, Tagged
from skillpick.index.encoders.tagger import Role, Tagger
from skillpick.index.progress import tracked

Result = TypeVar("Result")
Computing = Callable[[Sequence[Passage]], Iterator[bytes]]

_SCHEMA = "CREATE TABLE IF NOT EXISTS vectors (key TEXT PRIMARY KEY, value BLOB, checksum INTEGER)"
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)
_KEYS_A_QUERY = 500
_PATIENCE_SECONDS = 60
_HEADER = 4
"""Bytes that give the size of a passage's tags, which its vectors follow."""
_CHUNK = 2000
"""Passages between two saves: the most that an interrupted build loses."""


class CachedEncoder(Encoder):
    def __init__(self, encoder: Encoder, *, transient: bool = False) -> None:
        """A `transient` one reads what is on disk, but keeps what is new in memory."""
        self.fingerprint = encoder.fingerprint
        self.depth = encoder.depth
        self._encoder, self._transient = encoder, transient
        self._disk = DiskCache(encoder.fingerprint)
        self._cache = _in_memory(encoder.fingerprint) if transient else self._disk

    def for_documents(self) -> Encoder:
        documents = self._encoder.for_documents()
        return self if documents is self._encoder else CachedEncoder(documents, transient=self._transient)

    def read(self, passages: Sequence[Passage]) -> Iterator[Floats]:
        values = self._cached(passages, lambda missing: (each.tobytes() for each in self._encoder.read(missing)))
        return map(self._vectors, passages, values)

    def tag(self, passages: Sequence[Passage], tagger: Tagger | None) -> Iterator[Tagged]:
        def packed(missing: Sequence[Passage]) -> Iterator[bytes]:
            for vectors, tags in self._encoder.tag(missing, tagger):
                yield tags.nbytes.to_bytes(_HEADER) + tags.tobytes() + vectors.tobytes()

        values = self._cached(passages, packed, tagger.fingerprint if tagger else "untagged")
        for passage, value in zip(passages, values, strict=True):
            end = _HEADER + int.from_bytes(value[:_HEADER])
            tags = np.frombuffer(value[_HEADER:end], np.float32).reshape(-1, len(Role) + 1)
            yield Tagged(self._vectors(passage, value[end:]), tags)

    def count_tokens(self, text: str) -> int:
        return self._encoder.count_tokens(text)

    def _vectors(self, passage: Passage, value: bytes) -> Floats:
        rows = 1 + len(passage) if len(passage) > 1 else 1
        return np.frombuffer(value, np.float32).reshape(rows, self.depth, -1)

    def _cached(self, passages: Sequence[Passage], compute: Computing, *kind: str) -> Iterator[bytes]:
        chunks = (passages[start : start + _CHUNK] for start in range(0, len(passages), _CHUNK))
        values = (value for chunk in chunks for value in self._chunk(chunk, compute, *kind))
        return tracked(values, len(passages), "Embedding")

    def _chunk(self, passages: Sequence[Passage], compute: Computing, *kind: str) -> Iterator[bytes]:
        keys = [fingerprint(passage, *kind) for passage in passages]
        known = self._cache.get(keys)
        if self._cache is not self._disk:
            known |= self._disk.get([key for key in keys if key not in known])
        missing = {key: passage for key, passage in zip(keys, passages, strict=True) if key not in known}
        fresh = compute(list(missing.values()))
        last = next(reversed(missing), None)
        for key in keys:
            if key not in known:
                known[key] = next(fresh)
                if key == last:
                    self._cache.put({key: known[key] for key in missing})
            yield known[key]


class MemoryCache:
    """The embeddings that were used last, for texts that callers send and that must not fill the disk."""

    def __init__(self, capacity: int = 40_000) -> None:
        self._values = LRUCache[str, bytes](capacity)
        self._lock = threading.Lock()

    def get(self, keys: Sequence[str]) -> dict[str, bytes]:
        with self._lock:
            return {key: self._values[key] for key in keys if key in self._values}

    def put(self, values: Mapping[str, bytes]) -> None:
        with self._lock:
            self._values.update(values)


@cache
def _in_memory(model_fingerprint: str) -> MemoryCache:
    return MemoryCache()


class DiskCache:
    """A SQLite file that processes can share."""

    def __init__(self, model_fingerprint: str) -> None:
        self._file = cache_dir() / "embeddings" / f"{model_fingerprint}.sqlite"
        self._usable = True

    def get(self, keys: Sequence[str]) -> dict[str, bytes]:
        """What is stored whole under any of these keys."""

        def select(db: sqlite3.Connection) -> dict[str, bytes]:
            found: dict[str, bytes] = {}
            remaining = iter(keys)
            while batch := list(islice(remaining, _KEYS_A_QUERY)):
                rows = db.execute(f"SELECT * FROM vectors WHERE key IN ({','.join('?' * len(batch))})", batch)
                found |= {key: value for key, value, checksum in rows if checksum == _checksum(key, value)}
            return found

        return (self._transaction(select, create=False) or {}) if keys else {}

    def put(self, values: Mapping[str, bytes]) -> None:
        rows = [(key, value, _checksum(key, value)) for key, value in values.items()]
        if rows:
            self._transaction(lambda db: db.executemany("REPLACE INTO vectors VALUES (?, ?, ?)", rows).rowcount)

    def _transaction(self, work: Callable[[sqlite3.Connection], Result], *, create: bool = True) -> Result | None:
        if not self._usable:
            return None
        try:
            if not (create or self._file.exists()):
                return None
            self._file.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self._file, timeout=_PATIENCE_SECONDS)) as db, db:
                db.execute("PRAGMA synchronous = OFF")
                db.execute(_SCHEMA)
                return work(db)
        except (OSError, sqlite3.Error) as error:
            if getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGE:
                self._file.unlink(missing_ok=True)
            else:
                self._usable = False
                warn_unwritable(error)
            return None


def _checksum(key: str, value: object) -> int | None:
    return zlib.crc32(value, zlib.crc32(key.encode())) if isinstance(value, bytes) else -1
