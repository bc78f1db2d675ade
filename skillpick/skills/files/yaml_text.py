"""YAML, read as the JSON that it stands for."""

import re
from pathlib import Path
from typing import Any, ClassVar

import yaml
from yaml import MappingNode, MarkedYAMLError, Node, ScalarNode, SequenceNode

from skillpick.errors import SkillpickError
from skillpick.skills.files.document import Document

MAX_DEPTH = 100
MAX_GROWTH = 20
_TAG = "tag:yaml.org,2002:"
_TOO_DEEP = f"nested deeper than the limit of {MAX_DEPTH} levels"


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
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        start = f" ({error.context} from line {error.context_mark.line + 1})" if error.context_mark else ""
        raise SkillpickError(f"{file}:{line}: not valid YAML: {error.problem}{start}.") from None
    except (yaml.YAMLError, ValueError, KeyError) as error:
        raise SkillpickError(f"{file}: not valid YAML: {str(error).splitlines()[0]}.") from None
    return Document(file, documents[0] if len(documents) == 1 else documents or None, loader.lines)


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

    def descend_resolver(self, parent: Node, index: object) -> None:
        # The C composer calls this before each node, and would overflow the stack if nothing stopped it.
        self.depth += 1
        if self.depth > MAX_DEPTH:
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

    def number(self, node: ScalarNode) -> float:
        if str(number := float(node.value)) != node.value:
            number = _WrittenFloat(number)
            number.text = node.value
        return number


for _kind, _pattern, _first in (
    ("null", r"~|null|Null|NULL|", ["~", "n", "N", ""]),
    ("bool", r"true|True|TRUE|false|False|FALSE", "tTfF"),
    ("int", r"-?(0|[1-9][0-9]*)", "-0123456789"),
    ("float", r"-?((0|[1-9][0-9]*)(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]{1,2})?", "-.0123456789"),
    ("merge", r"<<", "<"),
):
    _Loader.add_implicit_resolver(_TAG + _kind, re.compile(rf"(?:{_pattern})\Z"), _first)  # type: ignore[no-untyped-call]
_Loader.add_constructor(_TAG + "map", _Loader.mapping)
_Loader.add_constructor(_TAG + "float", _Loader.number)
for _kind in ("timestamp", "binary", "set", "merge"):
    _Loader.add_constructor(_TAG + _kind, _Loader.construct_scalar)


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
