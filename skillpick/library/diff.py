"""What a change changed, for people."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from skillpick.store.changes import Kind, Version

_NAMED = 3


@dataclass(frozen=True)
class FieldDiff:
    field: str
    before: Any
    after: Any


@dataclass(frozen=True)
class Diff:
    kind: Kind
    name: str
    verb: str
    fields: list[FieldDiff]


def diff(version: Version) -> Diff:
    before = _fields(version.kind, version.replaced)
    after = {} if version.action == "retire" else _fields(version.kind, version.content)
    pairs = (FieldDiff(name, before.get(name), after.get(name)) for name in before | after)
    changed = [pair for pair in pairs if json.dumps(pair.before) != json.dumps(pair.after)]
    return Diff(version.kind, version.name, _verb(version), changed)


def summary(written: Sequence[Version]) -> str:
    """Such as "added crm/find_lead; changed 12 skills"."""
    groups: dict[tuple[Kind, str], list[str]] = {}
    for version in written:
        if version.name not in ("order", "hidden") or len(written) == 1:
            groups.setdefault((version.kind, _verb(version)), []).append(version.name)
    return "; ".join(f"{verb} {_named(kind, names)}" for (kind, verb), names in groups.items())


def _named(kind: Kind, names: list[str]) -> str:
    if len(names) > _NAMED and kind != "list":
        return f"{len(names):,} {kind}s"
    return {"skill": "", "example": "the example from feedback ", "list": "the "}[kind] + ", ".join(names)


def _verb(version: Version) -> str:
    if version.action == "retire":
        return "retired"
    return "removed" if version.content is None else "added" if version.replaced is None else "changed"


def _fields(kind: Kind, content: Any) -> dict[str, Any]:
    if content is None:
        return {}
    if kind == "list":
        return {"entries": content if isinstance(content, int) else len(content)}
    return dict(content["definition"] if kind == "skill" else content)
