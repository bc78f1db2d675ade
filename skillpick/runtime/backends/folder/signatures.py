"""Whether a folder skill's function agrees with its definition. The source is read, never imported."""

import ast
import re
from collections.abc import Iterator
from pathlib import Path

from skillpick.schema.dialects.portable import portable
from skillpick.schema.tree import Schema, types_of
from skillpick.skills.code import Folder
from skillpick.skills.skill import Skill

_HINTS = {
    "str": {"string"},
    "int": {"integer"},
    "float": {"integer", "number"},
    "bool": {"boolean"},
    "list": {"array"},
    "dict": {"object"},
    "none": set(),
}


def function_name(skill: Skill) -> str:
    return re.sub(r"\W", "_", skill.bare_name)


def signature_mismatch(skill: Skill) -> str | None:
    """How a folder skill's function differs from its definition, with the line and the fix; or None."""
    if not isinstance(skill.origin.code, Folder):
        return None
    file, name = skill.origin.code.path / "core.py", function_name(skill)
    shown = Path(skill.origin.file or file).with_name("core.py")
    try:
        module = ast.parse(file.read_bytes())
    except OSError as error:
        return f"{shown}: cannot be read: {error.strerror}."
    except (SyntaxError, ValueError, RecursionError) as error:
        return f"{shown}:{getattr(error, 'lineno', None) or 1}: not valid Python: {getattr(error, 'msg', error)}."
    functions = {each.name: each for each in module.body if isinstance(each, ast.FunctionDef | ast.AsyncFunctionDef)}
    if name not in functions:
        return f'{shown}:1: there is no function "{name}". Define it at the top level.'
    problem = next(_problems(functions[name].args, portable(skill.input_schema or {})), None)
    return problem and f"{shown}:{functions[name].lineno}: {name}() {problem}"


def _problems(signature: ast.arguments, schema: Schema) -> Iterator[str]:
    inputs = schema["properties"]
    positional = [*signature.posonlyargs, *signature.args]
    needed = positional[: len(positional) - len(signature.defaults)]
    needed += [each for each, default in zip(signature.kwonlyargs, signature.kw_defaults, strict=True) if not default]
    by_name = {each.arg: each for each in (*signature.args, *signature.kwonlyargs)}

    for name, declared in inputs.items():
        if name not in by_name and not signature.kwarg:
            yield f'does not take the input "{name}" by name. Add it to the function, or remove it from skill.yaml.'
        hint = by_name[name].annotation if name in by_name else None
        if hint and (taken := _json_types(hint)) and (others := set(types_of(declared)) - taken - {"null"}):
            yield f'takes "{name}" as {ast.unparse(hint)}, but skill.yaml says {min(others)}. Change one of them.'
    for name in (each.arg for each in needed):
        if name not in inputs:
            yield f'needs "{name}", which is not an input. Add it to skill.yaml, or give it a default.'
        elif name not in schema.get("required", ()) and "default" not in inputs[name]:
            yield f'needs "{name}", which is optional. Make it required in skill.yaml, or give it a default.'


def _json_types(hint: ast.expr) -> set[str] | None:
    """The JSON types that a hint allows, or None if it is not made of built-in types."""
    match hint:
        case ast.BinOp(left, ast.BitOr(), right):
            first, second = _json_types(left), _json_types(right)
            return None if first is None or second is None else first | second
        case ast.Subscript(ast.Name("Optional"), inner):
            return _json_types(inner)
        case ast.Subscript(outer):
            return _json_types(outer)
    return _HINTS.get(ast.unparse(hint).lower())
