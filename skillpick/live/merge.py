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
    before, after = map(_or_empty, where)
    if not _objects(target, source, before, after):
        return source
    merged = {}
    for key in target | source if list(before) == list(after) else source | target:
        value = copied(at(target, key), at(source, key), (at(before, key), at(after, key)))
        if value is not ABSENT:
            merged[key] = list(value.values()) if isinstance(value, dict) and _is_set(source | target, key) else value
    return merged


def conflicts(target: Any, before: Any, after: Any) -> Iterator[KeyPath]:
    """The places where `patched` would overwrite a change that `target` has."""
    if same(before, after) or same(target, before) or same(target, after):
        return
    before = _or_empty(before)
    if not _objects(target, before, after):
        yield ()
        return
    for key in before | after:
        yield from ((key, *path) for path in conflicts(at(target, key), at(before, key), at(after, key)))


def at(document: Any, *path: str) -> Any:
    for key in path:
        if not isinstance(document, dict):
            return ABSENT
        document = keyed(document[key]) if _is_set(document, key) else document.get(key, ABSENT)
    return document


def keyed(rows: Iterable[Any]) -> dict[str, Any]:
    """A list as an object, so that its rows are merged one by one."""
    return {repr(row): row for row in rows}


def _is_set(document: dict[str, Any], key: str) -> bool:
    """A schema's `required` is merged name by name, so that it stays true to the merged `properties`."""
    return key == "required" and isinstance(document.get(key), list)


def _objects(*values: Any) -> bool:
    return all(isinstance(value, dict) for value in values)


def _or_empty(value: Any) -> Any:
    """So that two edits which each add an object both keep their keys."""
    return {} if value is ABSENT else value
