"""What a change changed, for people."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from skillpick.live.merge import same
from skillpick.store.changes import Kind, State, Version

_NAMED = 3
_BOOKKEEPING = {("list", "order"), ("list", "hidden"), ("setup", "files")}
_PREFIXES = {"skill": "", "example": "the example from feedback ", "list": "the ", "setup": "the setup of the "}


@dataclass(frozen=True)
class FieldDiff:
    field: str
    """Its name."""
    before: Any
    """Null if it had no value."""
    after: Any
    """Null if it has no value now."""


@dataclass(frozen=True)
class Diff:
    kind: Kind
    """A skill, an example, a list such as the traffic, or the service's setup."""
    name: str
    """A skill's full name, the name of a list, or the number of an example's feedback."""
    verb: str
    """What happened to it, such as "added", "changed" or "retired"."""
    fields: list[FieldDiff]
    """Those that differ."""


def with_replaced(version: Version, state: State) -> Version:
    """With what it replaces in that state. A long list is kept only as its length."""
    before = state.get(*version.key)
    if before.action == "withdraw" or not before.content:
        return version
    if version.kind == "list":
        return version._replace(replaced=len(before.content))
    return version._replace(replaced=before.content | ({"retired": True} if before.action == "retire" else {}))


def diff(version: Version) -> Diff:
    verb = _verb(version)
    before = {} if verb == "restored" else _fields(version.kind, version.replaced)
    after = {} if verb in ("retired", "removed", "left out") else _fields(version.kind, version.content)
    pairs = (FieldDiff(name, before.get(name), after.get(name)) for name in before | after)
    return Diff(version.kind, version.name, verb, [pair for pair in pairs if not same(pair.before, pair.after)])


def summary(written: Sequence[Version]) -> str:
    """Such as "added crm/find_lead; changed 12 skills"."""
    groups: dict[tuple[Kind, str], list[str]] = {}
    for version in [each for each in written if each.key not in _BOOKKEEPING] or written:
        groups.setdefault((version.kind, _verb(version)), []).append(version.name)
    return "; ".join(f"{verb} {_named(kind, names)}" for (kind, verb), names in groups.items())


def _named(kind: Kind, names: list[str]) -> str:
    if kind == "example" and not all(map(str.isdigit, names)):
        return f"{len(names):,} example{'s' * (len(names) > 1)}"
    if len(names) > _NAMED and kind != "list":
        return f"{len(names):,} {kind}s"
    return _PREFIXES[kind] + ", ".join(names)


def _verb(version: Version) -> str:
    """A skill is "kept" or "left out" when its file has changed and what is served has not."""
    if version.replaced is None:
        return "added" if version.action == "publish" and version.content else "left out"
    if version.action == "withdraw":
        return "removed"
    if version.kind != "skill":
        return "changed"
    if "retired" in version.replaced:
        return "restored" if version.action == "publish" else "changed the retired"
    if version.action == "retire":
        return "retired"
    return "kept" if same(version.replaced["definition"], version.content["definition"]) else "changed"


def _fields(kind: Kind, content: Any) -> dict[str, Any]:
    if content is None:
        return {}
    if kind == "list":
        return {"entries": content if isinstance(content, int) else len(content)}
    return dict(content["definition"] if kind == "skill" else content)
