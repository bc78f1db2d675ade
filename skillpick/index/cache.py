"""Costly things that are built once and kept in the cache folder, as arrays in one checksummed file."""

import dataclasses
import hashlib
import logging
import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any, TypeVar, get_args, get_type_hints
from zipfile import ZipFile

import numpy as np
from platformdirs import user_cache_path

log = logging.getLogger("skillpick")
Entry = TypeVar("Entry")

KEPT_BYTES = 2 * 2**30
"""For the entries of one kind. Those used longest ago make room."""
_LEAST_COUNTED = 4 * 2**20
"""So that the number of files has a limit too."""
_BUILT_KINDS = ContextVar[tuple[type, ...] | None]("built_kinds", default=None)


class NotCached(Exception):
    """An entry is missing, and the caller cannot wait for it."""


@contextmanager
def building_only(*kinds: type) -> Iterator[None]:
    """In here, a missing entry of any other kind raises `NotCached`. So nothing is downloaded, either."""
    token = _BUILT_KINDS.set(kinds)
    try:
        yield
    finally:
        _BUILT_KINDS.reset(token)


def cache_dir() -> Path:
    """Where converted models, embeddings and fitted routers are kept. Deleting it loses only time."""
    return Path(os.environ.get("SKILLPICK_CACHE_DIR") or user_cache_path("skillpick")).expanduser()


def fingerprint(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


def cached(kind: type[Entry], key: str, build: Callable[[], Entry], *, private: bool = False) -> Entry:
    """The dataclass stored under `key`; it is built if it is missing or damaged.

    Its fields are arrays, numbers, texts, bytes or such dataclasses, so nothing is ever unpickled. Only its owner may
    read the file of a `private` one.
    """
    file = cache_dir() / kind.__name__.lower() / f"{key}.npz"
    try:
        with file.open("rb") as stream, np.load(stream, allow_pickle=False) as arrays:
            entry: Entry = _assembled(kind, arrays, "")
    except Exception as error:  # Damage shows as any of a dozen errors of zipfile and numpy.
        log.debug("Building %s: %r", file, error)
    else:
        with suppress(OSError):
            file.touch()
        return entry
    if (kinds := _BUILT_KINDS.get()) is not None and kind not in kinds:
        raise NotCached(file)
    entry = build()
    try:
        _store(file, dict(_flattened(entry, "")), private)
    except OSError as error:
        warn_unwritable(error)
    return entry


def warn_unwritable(error: Exception) -> None:
    log.warning("Cannot write to %s (%s), so the next start is slow too. Set SKILLPICK_CACHE_DIR.", cache_dir(), error)


def _store(file: Path, arrays: dict[str, Any], private: bool) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=file.parent) as folder:
        raw = {name: arrays.pop(name) for name in list(arrays) if isinstance(arrays[name], bytes)}
        np.savez(draft := Path(folder, file.name), **arrays)
        with ZipFile(draft, "a") as archive:  # These are read back in one piece, where an array is copied twice.
            for name, content in raw.items():
                archive.writestr(name, content)
        if private:
            draft.chmod(0o600)
        draft.replace(file)
    with suppress(FileNotFoundError):  # Another process is making room too.
        room = KEPT_BYTES
        for each in sorted(file.parent.glob("*.npz"), key=os.path.getmtime, reverse=True):
            room -= max(each.stat().st_size, _LEAST_COUNTED)
            if room < 0 and each != file:
                each.unlink()


def _flattened(entry: Any, prefix: str) -> Iterator[tuple[str, Any]]:
    for field in dataclasses.fields(entry):
        value = getattr(entry, field.name)
        if dataclasses.is_dataclass(value):
            yield from _flattened(value, f"{prefix}{field.name}.")
        else:
            yield prefix + field.name, False if value is None else value


def _assembled(kind: Any, arrays: Any, prefix: str) -> Any:
    values = {}
    for name, hint in get_type_hints(kind).items():
        inner = next(filter(dataclasses.is_dataclass, (hint, *get_args(hint))), None)
        if inner:
            values[name] = None if prefix + name in arrays else _assembled(inner, arrays, f"{prefix}{name}.")
        elif hint is bytes:
            values[name] = arrays.zip.read(prefix + name)
        else:
            array = arrays[prefix + name]
            values[name] = array if array.ndim else array.item()
    return kind(**values)
