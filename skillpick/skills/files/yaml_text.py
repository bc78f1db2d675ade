"""YAML, read as the JSON that it stands for."""

import re
from math import isfinite
from pathlib import Path
from typing import Any, ClassVar

import yaml
from yaml import MappingNode, MarkedYAMLError, Node, ScalarNode, SequenceNode
from yaml.reader import ReaderError

from skillpick.errors import SkillpickError
from skillpick.skills.files.document import Document

MAX_DEPTH = 100
MAX_GROWTH = 20
_TAG = "tag:yaml.org,2002:"
_TOO_DEEP = f"nested deeper than the limit of {MAX_DEPTH} levels"
_HINTS = {
    r"(?m)^ *\t": " Indent with spaces, not tabs.",
    "\N{NO-BREAK SPACE}": " Replace the no-break space with a plain one.",
    r"^```": " Remove the code fence.",
    r"\w: [^\"'{\[\n]*: ": " Put quotes around a value that holds a colon.",
}


def parse_yaml(text: str, file: Path) -> Document:
    """Several documents in one file are read as a list."""
    loader = _Loader(text)
    documents = []
    try:
        while loader.check_node():
            root = loader.get_node()
            assert root
            if "&" in text:
                _refuse_alias_bomb(root, allowance=MAX_GROWTH * len(text) + 1_000_000)
            if (data := loader.construct_object(root, deep=True)) is not None:
                documents.append(data)
    except MarkedYAMLError as error:
        raise SkillpickError(_complaint(error, text, file)) from None
    except ReaderError as error:
        line = text.encode().count(b"\n", 0, error.position) + 1
        raise SkillpickError(f"{file}:{line}: not valid YAML: {error.reason}.") from None
    except (LookupError, TypeError, ValueError) as error:
        raise SkillpickError(f"{file}: not valid YAML: a value does not fit its !!tag: {error!s:.80}.") from None
    return Document(file, documents[0] if len(documents) == 1 else documents or None, loader.lines)


def _complaint(error: MarkedYAMLError, text: str, file: Path) -> str:
    line = error.problem_mark.line if error.problem_mark else 0
    start = error.context_mark.line if error.context_mark else line
    since = f", in what starts on line {start + 1}" if start != line else ""
    culprit = "\n".join(text.split("\n")[max(start - 1, 0) : line + 1])
    hint = next((hint for pattern, hint in _HINTS.items() if re.search(pattern, culprit)), "")
    return f"{file}:{line + 1}: not valid YAML: {error.problem}{since}.{hint}"


class _WrittenFloat(float):
    """A number that is spelt as it was written where text is wanted, so that version 1.10 is not 1.1."""

    text: str

    def __str__(self) -> str:
        return self.text


class _Loader(yaml.CSafeLoader):
    # PyYAML's own rules would turn `no` into false, `007` into 7, and dates into objects that JSON cannot hold.
    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {}  # type: ignore[misc]

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.lines: dict[int, int] = {}
        self.depth = 0

    def descend_resolver(self, parent: Node | None, index: object) -> None:
        # The C composer calls this before each node, and would overflow the stack if nothing stopped it.
        self.depth += 1
        if parent and self.depth > MAX_DEPTH:
            raise _refusal(_TOO_DEEP, parent)

    def ascend_resolver(self) -> None:
        self.depth -= 1

    def mapping(self, node: MappingNode) -> dict[str, Any]:
        seen = set()
        for key, _ in node.value:
            if not isinstance(key, ScalarNode):
                raise _refusal("a key must be text; put quotes around a value that starts with {", key)
            if key.value in seen:
                raise _refusal(f'the key "{key.value}" is written twice', key)
            seen.add(key.value)
        if "<<" in seen:
            self.flatten_mapping(node)
        mapping = {str(key.value): self.construct_object(value) for key, value in node.value}
        self.lines[id(mapping)] = node.start_mark.line + 1
        return mapping

    def number(self, node: ScalarNode) -> float | str:
        if not isfinite(number := float(node.value)):
            return str(node.value)
        if str(number) != node.value:
            number = _WrittenFloat(number)
            number.text = node.value
        return number


for _kind, _pattern, _first in (
    ("null", r"~|null|Null|NULL|", ["~", "n", "N", ""]),
    ("bool", r"true|True|TRUE|false|False|FALSE", "tTfF"),
    ("int", r"-?(0|[1-9][0-9]*)", "-0123456789"),
    ("float", r"-?((0|[1-9][0-9]*)(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?", "-.0123456789"),
    ("merge", r"<<", "<"),
):
    _Loader.add_implicit_resolver(_TAG + _kind, re.compile(rf"(?:{_pattern})\Z"), _first)
_Loader.add_constructor(_TAG + "map", _Loader.mapping)
_Loader.add_constructor(_TAG + "float", _Loader.number)
for _kind in ("timestamp", "binary", "set", "merge"):
    _Loader.add_constructor(_TAG + _kind, _Loader.yaml_constructors[_TAG + "str"])


def _refuse_alias_bomb(root: Node, allowance: int) -> None:
    level = [root]
    for _ in range(MAX_DEPTH):
        allowance -= sum(len(node.value) for node in level)
        if allowance < 0:
            raise _refusal(f"its aliases expand past the limit of {MAX_GROWTH} times its size", root)
        pairs = (pair for node in level if isinstance(node, MappingNode) for pair in node.value)
        items = [item for node in level if isinstance(node, SequenceNode) for item in node.value]
        level = items + [node for pair in pairs for node in pair]
    if level:
        raise _refusal(f"its aliases are {_TOO_DEEP}", root)


def _refusal(cause: str, node: Node) -> MarkedYAMLError:
    return MarkedYAMLError(problem=cause, problem_mark=node.start_mark)
