"""A set as a contender is given it. Every environment imports this, so it needs only the standard library."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

SETS = [
    "clinc150",
    "banking77",
    "metatool",
    "massive_zh",
    "bfcl_live",
    "seal_tools",
    "sgd_merged",
    "livemcpbench",
    "skillsbench",
]

Row = dict[str, Any]
"""A skill or a case, as its file has it."""
Settings = dict[str, Any]
Embed = Callable[[list[str]], list[list[float]]]
Answer = Callable[[Row], list[str]]
"""From a case to the names of the best skills."""

TOP = 5


@dataclass(frozen=True)
class Task:
    folder: Path
    examples_file: Path | None = None

    def __str__(self) -> str:
        return self.folder.name + (", written examples" if self.written else ", ten examples" if self.taught else "")

    @property
    def taught(self) -> bool:
        return self.examples_file is not None

    @property
    def written(self) -> bool:
        """Whether the examples come from `skillpick teach`, and not from the set."""
        return self.examples_file not in (None, self.file("train10"))

    @property
    def english(self) -> bool:
        return not self.folder.name.endswith("_zh")

    def file(self, part: str) -> Path:
        return self.folder / f"{part}.jsonl"

    def rows(self, part: str) -> list[Row]:
        return _rows(self.file(part))

    def cases(self, part: str) -> list[Row]:
        """Those in scope."""
        return [case for case in self.rows(part) if case["expected"]]

    @cached_property
    def examples(self) -> list[tuple[str, str]]:
        """Pairs of a skill's name and a request."""
        cases = _rows(self.examples_file) if self.examples_file else []
        return [(name, case["request"]) for case in cases for name in case["expected"]]


@dataclass(frozen=True)
class Job:
    task: Task
    settings: Settings
    model: Path
    """The folder of the model that a peer runs itself."""
    store: Path
    """Empty at the first start. A contender may keep there what spares it work at the next."""

    def texts(self, describe: Callable[[Row], str] | None = None) -> dict[str, list[str]]:
        """What a peer indexes for each skill: its own text, and then any examples."""
        texts = {skill["name"]: [(describe or self._described)(skill)] for skill in self.task.rows("skills")}
        for name, request in self.task.examples:
            texts[name].append(request)
        if self.settings["examples"] == "joined":
            return {name: ["\n".join(parts)] for name, parts in texts.items()}
        return texts

    def query(self, case: Row) -> str:
        """No peer takes a history, but its caller can put one before the request."""
        roles = {"ignored": (), "user": ("user",), "all": ("user", "assistant")}[self.settings["history"]]
        turns = [message["content"] for message in case.get("history", ()) if message["role"] in roles]
        return "\n".join([*turns, case["request"]])

    def _described(self, skill: Row) -> str:
        name, description = _words(skill["name"]), skill.get("description") or ""
        if self.settings["text"] == "description":
            return description or name
        parts = [f"{name}: {description}"]
        if self.settings["text"] == "whole":
            parameters = (skill.get("input_schema") or {}).get("properties", {})
            parts += [f"{_words(key)}: {schema.get('description', '')}" for key, schema in parameters.items()]
            parts.append(skill.get("body", ""))
        return "\n".join(parts).strip()


def _rows(file: Path) -> list[Row]:
    return [json.loads(line) for line in file.read_bytes().splitlines()]


def _words(name: str) -> str:
    return re.sub(r"[_.-]+|(?<=[a-z])(?=[A-Z])", " ", name)
