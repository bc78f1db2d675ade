"""The differences between two schemas, and whether each breaks a caller who knew the first."""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from skillpick.schema.references import inlined, self_contained
from skillpick.schema.tree import UNIONS, Schema, intersection, map_children, types_of, without
from skillpick.schema.values import shown

Side = Literal["input", "output"]

_ALL_TYPES = frozenset({"string", "integer", "number", "boolean", "array", "object", "null"})
_LOWER = ("minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties")
_UPPER = ("maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties")
_ANNOTATIONS = ("title", "description", "example", "examples", "readOnly", "writeOnly")
_DEFAULTS = {"additionalProperties": True, "uniqueItems": False}
_HANDLED = {"type", "enum", "properties", "required", "items", "deprecated", "default"}


class Difference(NamedTuple):
    breaking: bool
    text: str


def differences(old: Schema | None, new: Schema | None, side: Side) -> list[Difference]:
    """An input breaks when it takes less, and an output when it may give more. What we cannot tell is a break."""
    if old == new:
        return []
    # A skill without an input schema is offered as one that takes an object.
    absent = {"type": "object"} if side == "input" else {}
    return list(dict.fromkeys(_Differ(side).between(_canonical(old or absent), _canonical(new or absent), "")))


class _Differ(NamedTuple):
    side: Side

    def between(self, old: Schema, new: Schema, path: str) -> Iterator[Difference]:
        if old == new:
            return
        subject = self._named(path)
        if new.get("deprecated") and not old.get("deprecated"):
            yield Difference(False, f"{subject} is now deprecated")
        if old.get("default") != new.get("default"):
            yield Difference(False, f"{subject} now defaults to {shown(new.get('default'))}")
        if "anyOf" in old or "anyOf" in new:
            yield from self._unions(_branches(old), _branches(new), path)
            return

        if (before := _types(old)) != (after := _types(new)):
            change = f"{subject} went from {_type_names(old)} to {_type_names(new)}"
            yield self._change(change, narrower=bool(before - after), wider=bool(after - before))
        yield from self._values(old.get("enum"), new.get("enum"), subject)
        for keyword in sorted((old.keys() | new.keys()) - _HANDLED):
            if old.get(keyword) != new.get(keyword):
                yield self._constraint(keyword, old.get(keyword), new.get(keyword), subject)
        yield from self._properties(old, new, path)
        if "array" in before & after:
            yield from self.between(old.get("items") or {}, new.get("items") or {}, f"{path}[]")

    def _properties(self, old: Schema, new: Schema, path: str) -> Iterator[Difference]:
        before, after = old.get("properties", {}), new.get("properties", {})
        for name in dict.fromkeys([*before, *after, *old.get("required", ()), *new.get("required", ())]):
            field = f"{path}.{name}".removeprefix(".")
            subject, was, now = self._named(field), name in old.get("required", ()), name in new.get("required", ())
            if name in before and name not in after:
                warned = (
                    "after it was deprecated" if before[name].get("deprecated") else "without being deprecated first"
                )
                yield Difference(True, f"{subject} was removed {warned}")
            elif name in after and name not in before:
                yield self._change(f"{subject} was added{', and is required' if now else ''}", narrower=now and not was)
            else:
                if was != now:
                    yield self._change(f"{subject} is now {'required' if now else 'optional'}", narrower=now, wider=was)
                yield from self.between(before.get(name, {}), after.get(name, {}), field)

    def _unions(self, old: list[Schema], new: list[Schema], path: str) -> Iterator[Difference]:
        """Compares each branch of a union that must be kept with its nearest branch on the other side."""
        is_input = self.side == "input"
        for kept in old if is_input else new:
            pairs = [(kept, other) if is_input else (other, kept) for other in (new if is_input else old)]
            found = [list(self.between(*pair, path)) for pair in pairs]
            yield from min(found, key=lambda each: (sum(one.breaking for one in each), len(each)))
        if len(new) > len(old) if is_input else len(new) < len(old):
            yield Difference(False, f"{self._named(path)} has {'more' if is_input else 'fewer'} forms")

    def _values(self, old: list[Any] | None, new: list[Any] | None, subject: str) -> Iterator[Difference]:
        if old is not None and new is not None:
            before, after = ({repr(each): each for each in values} for values in (old, new))
            if lost := [each for key, each in before.items() if key not in after]:
                yield self._change(f"{subject} lost the choices {shown(lost)}", narrower=True)
            if gained := [each for key, each in after.items() if key not in before]:
                yield self._change(f"{subject} gained the choices {shown(gained)}", wider=True)
        elif old != new:
            yield self._constraint("enum", old, new, subject)

    def _constraint(self, keyword: str, old: Any, new: Any, subject: str) -> Difference:
        narrower, wider = new is not None, old is not None
        if narrower and wider and keyword in (*_LOWER, *_UPPER):
            narrower = (new > old) == (keyword in _LOWER)
            wider = not narrower
        was, now = ("none" if each is None else shown(each) for each in (old, new))
        return self._change(f'the "{keyword}" of {subject} went from {was} to {now}', narrower=narrower, wider=wider)

    def _change(self, text: str, *, narrower: bool = False, wider: bool = False) -> Difference:
        return Difference(narrower if self.side == "input" else wider, text)

    def _named(self, path: str) -> str:
        return f'{self.side} "{path}"' if path else f"the {self.side}"


def _canonical(original: Schema) -> Schema:
    """The schema without references or annotations, and with one spelling for `allOf`, `const` and `oneOf`."""

    def visit(schema: Schema) -> Schema:
        schema = map_children(without(schema, *_ANNOTATIONS), visit)
        if "allOf" in schema:
            schema = intersection([without(schema, "allOf"), *schema["allOf"]])
        if "const" in schema:
            schema = without(schema, "const") | {"enum": [schema["const"]]}
        if "oneOf" in schema and "anyOf" not in schema:
            schema = without(schema, "oneOf") | {"anyOf": schema["oneOf"]}
        return without(schema, *(keyword for keyword, default in _DEFAULTS.items() if schema.get(keyword) is default))

    return visit(inlined(self_contained(original)))


def _branches(schema: Schema) -> list[Schema]:
    shared = without(schema, *UNIONS, "default", "deprecated")
    if "anyOf" in schema:
        return [intersection([shared, each]) for each in schema["anyOf"]]
    return [{"type": name} if name == "null" else shared | {"type": name} for name in types_of(schema)] or [shared]


def _types(schema: Schema) -> frozenset[str]:
    named = frozenset(types_of(schema)) or _ALL_TYPES
    return named | {"integer"} if "number" in named else named


def _type_names(schema: Schema) -> str:
    return " or ".join(types_of(schema)) or "any type"
