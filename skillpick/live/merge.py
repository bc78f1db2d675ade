"""Three-way merges of JSON. Objects are merged key by key, at any depth; any other value is replaced whole."""

from collections.abc import Iterable, Iterator
from typing import Any

ABSENT: Any = object()
KeyPath = tuple[str, ...]


def same(one: Any, other: Any) -> bool:
    """Unlike ==, it tells true from 1 and minds the order of keys, which is the order that a model reads."""
    return one is other or repr(one) == repr(other)


def patched(target: Any, before: Any, after: Any) -> Any:
    """`target` with the edit from `before` to `after` made to it. Where both changed a value, the edit wins."""
    return after if same(target, before) else copied(target, after, where=(before, after))


def copied(target: Any, source: Any, where: tuple[Any, Any]) -> Any:
    """`target` with the values of `source` in those places where the two documents differ."""
    if same(*where):
        return target
    if not _objects(target, source, *where):
        return source
    before, after = where
    keys = target | source if list(before) == list(after) else source | target
    pairs = ((key, copied(at(target, key), at(source, key), (at(before, key), at(after, key)))) for key in keys)
    return {key: value for key, value in pairs if value is not ABSENT}


def conflicts(target: Any, before: Any, after: Any) -> Iterator[KeyPath]:
    """The places where `patched` would overwrite a change that `target` has."""
    if same(before, after) or same(target, before) or same(target, after):
        return
    if not _objects(target, before, after):
        yield ()
        return
    for key in before | after:
        yield from ((key, *path) for path in conflicts(at(target, key), at(before, key), at(after, key)))


def at(document: Any, *path: str) -> Any:
    for key in path:
        document = document.get(key, ABSENT) if isinstance(document, dict) else ABSENT
    return document


def keyed(rows: Iterable[Any]) -> dict[str, Any]:
    """A list as an object, so that its rows are merged one by one."""
    return {repr(row): row for row in rows}


def _objects(*values: Any) -> bool:
    return all(isinstance(value, dict) for value in values)
