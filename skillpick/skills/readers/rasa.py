"""Rasa's NLU data: each intent is a skill, and its labelled sentences are the examples."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from skillpick.errors import SkillpickError
from skillpick.skills.files.document import Document
from skillpick.skills.skill import Skill

# [green](kind), [green]{"entity": "kind"}, and a list of such objects.
_ENTITY = re.compile(r"\[([^\[\]]+)\](?:\([^()]*\)|\{[^{}]*\}|\[\{[^\[\]]*\}\])")
_OTHER_FILES = frozenset({"intents", "responses", "stories", "rules", "pipeline", "policies", "slots", "flows"})


def is_rasa(data: Any) -> bool:
    return isinstance(data, dict) and isinstance(data.get("nlu"), list)


def is_beside_rasas_nlu(data: Any) -> bool:
    """The domain, stories, rules and configuration."""
    if not isinstance(data, dict) or _OTHER_FILES.isdisjoint(data) or data.keys() & {"name", "skills", "tools"}:
        return False
    return "recipe" in data or str(data.get("version")) in ("2.0", "3.0", "3.1")


def with_intents_joined(skills: Iterable[Skill]) -> list[Skill]:
    """An intent may be spread over several files. It is a skill that has nothing but examples."""
    joined: dict[object, Skill] = {}
    for skill in skills:
        key = skill.name if skill.model_fields_set == {"name", "examples"} else id(skill)
        first = joined.get(key)
        joined[key] = first.revised(examples=(*dict.fromkeys(first.examples + skill.examples),)) if first else skill
    return list(joined.values())


def intents(document: Document) -> Iterator[tuple[dict[str, Any], str, None]]:
    """An intent may stand in several blocks. Synonyms, patterns and lookup tables are no intents."""
    found: dict[str, tuple[list[str], str]] = {}
    for block in document.data["nlu"]:
        if isinstance(block, dict) and "intent" in block:
            examples, _ = found.setdefault(str(block["intent"] or ""), ([], document.place(block)))
            examples += (_ENTITY.sub(r"\1", text).strip() for text in _texts(block, document.place(block)))
    for name, (examples, place) in found.items():
        yield {"name": name, "examples": list(filter(None, dict.fromkeys(examples)))}, place, None


def _texts(block: dict[str, Any], place: str) -> Iterator[str]:
    examples = block.get("examples") or ""
    if isinstance(examples, list):  # The form for examples with metadata.
        yield from (str((each.get("text") if isinstance(each, dict) else each) or "") for each in examples)
        return
    for line in filter(None, map(str.strip, str(examples).split("\n"))):
        if not line.startswith(("-", "#")):
            raise SkillpickError(f'{place}: the example "{line:.60}" should begin with "- ", as Rasa needs it to.')
        if line.startswith("-"):
            yield line[1:]
