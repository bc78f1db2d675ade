"""JMESPath: what an expression reads, and what it gives."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import jmespath
from jmespath.functions import Functions
from jmespath.parser import ParsedResult

from skillpick.errors import did_you_mean

_LONGEST = 2000
_FUNCTIONS: dict[str, Any] = vars(Functions)["FUNCTION_TABLE"]
# Only the first child of these sees the steps; the others see what it gave.
_CHAINS = {"subexpression", "index_expression", "projection", "value_projection", "filter_projection", "pipe"}
Node = Any


@lru_cache(4096)
def _compiled(expression: str) -> ParsedResult:
    return jmespath.compile(expression)


def value_of(expression: str, data: dict[str, Any]) -> Any:
    return _compiled(expression).search(data)


def holds(expression: str, data: dict[str, Any]) -> bool:
    """As JMESPath sees it: 0 is true, and what is empty is false."""
    return bool(value_of(f"!!({expression})", data))


def reads(expression: str) -> list[tuple[str, str | None]]:
    """Each step that it names, with the field that it takes if that can be told. Raises ValueError."""
    if len(expression) > _LONGEST:
        raise ValueError(f"longer than the limit of {_LONGEST:,} characters.")
    try:
        tree = _compiled(expression).parsed
        _check_functions(tree)
        return list(_reads(tree))
    except (jmespath.exceptions.JMESPathError, RecursionError):
        hint = "A text is written 'so', and a number `1`; a fixed value goes under \"arguments\"."
        raise ValueError(f"{expression!r:.80} is not JMESPath. {hint}") from None


def _reads(node: Node) -> Iterator[tuple[str, str | None]]:
    kind, children = node["type"], node["children"]
    if kind in ("identity", "current"):
        raise ValueError("start with the id of a step.")
    if kind == "field":
        yield node["value"], None
    elif kind == "subexpression" and children[0]["type"] == "field":
        yield children[0]["value"], _first_field(children[1])
    elif kind != "expref":
        for child in children[:1] if kind in _CHAINS else children:
            yield from _reads(child)


def _first_field(node: Node) -> str | None:
    while node["type"] in _CHAINS:
        node = node["children"][0]
    return node["value"] if node["type"] == "field" else None


def _check_functions(node: Node) -> None:
    if node["type"] == "function_expression":
        if (name := node["value"]) not in _FUNCTIONS:
            raise ValueError(f'JMESPath has no function "{name}".{did_you_mean(name, _FUNCTIONS)}')
        signature, given = _FUNCTIONS[name]["signature"], len(node["children"])
        takes_more = signature[-1].get("variadic")
        if given < len(signature) or (given > len(signature) and not takes_more):
            wanted = f"{len(signature)} or more" if takes_more else len(signature)
            raise ValueError(f'the number of arguments of "{name}" must be {wanted}, not {given}.')
    for child in node["children"]:
        if isinstance(child, dict):
            _check_functions(child)
