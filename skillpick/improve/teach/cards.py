"""What the chat model is shown of a catalogue."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, TypeVar

from skillpick.index.cache import fingerprint
from skillpick.index.terms import spaced
from skillpick.router.query.language import detect_language, is_english
from skillpick.skills.catalogue import Catalogue
from skillpick.skills.skill import Skill
from skillpick.skills.writers.descriptions import describe

Item = TypeVar("Item")
Card = dict[str, Any]

_LONGEST_DESCRIPTION, _LONGEST_BODY, _LONGEST_ARGUMENT = 1500, 600, 160
_MOST_ARGUMENTS, _MOST_CHOICES = 12, 8
_LEAST_LANGUAGE_SHARE = 0.2


def card(skill: Skill) -> Card:
    """A skill to write requests for."""
    source = skill.full_name.removesuffix(skill.bare_name).rstrip("/")
    fields = brief(skill, _LONGEST_DESCRIPTION) | {"source": source} | _details(skill)
    return {key: value for key, value in fields.items() if value}


def brief(skill: Skill, limit: int = 300) -> Card:
    """A skill to tell others from."""
    return {"name": skill.name, "description": _squeezed(describe(skill, limit))}


def definition_key(skill: Skill) -> str:
    """Changes with an edit that the model would see, and so calls for new requests."""
    texts = [_squeezed(text) for text in (skill.description, *skill.scenarios, *skill.constraints)]
    return fingerprint(skill.bare_name, texts, _details(skill))


def languages_of(catalogue: Catalogue) -> list[str]:
    """Those that a good share of the descriptions are in. One that we cannot name is shown by a sample."""
    texts = [(skill.description.strip() or spaced(skill.bare_name))[:200] for skill in spread(catalogue.skills, 500)]
    names = [
        "English" if is_english(text) else "Chinese" if detect_language(text) == "chinese" else "" for text in texts
    ]
    sample = max((text for text, name in zip(texts, names, strict=True) if not name), key=len, default="")
    common = (name for name, count in Counter(names).most_common() if count >= _LEAST_LANGUAGE_SHARE * len(names))
    return [name or f"the language of this text: {sample}" for name in common]


def spread(items: Sequence[Item], most: int) -> list[Item]:
    """At most so many, evenly spaced."""
    count = min(most, len(items))
    return [items[index * len(items) // count] for index in range(count)]


def _details(skill: Skill) -> Card:
    return {"arguments": _arguments(skill.input_schema or {}), "body": _squeezed(skill.body[:_LONGEST_BODY])}


def _arguments(schema: dict[str, Any]) -> dict[str, str]:
    properties, required = schema.get("properties"), schema.get("required")
    if not isinstance(properties, dict):
        return {}
    needed = {name for name in required if isinstance(name, str)} if isinstance(required, list) else set()
    names = sorted(properties, key=lambda name: (name not in needed, str(name)))[:_MOST_ARGUMENTS]
    return {f"{name:.100}{'' if name in needed else ' (optional)'}": _argument(properties[name]) for name in names}


def _argument(schema: object) -> str:
    if not isinstance(schema, dict):
        return ""
    text = _squeezed(str(schema.get("description") or schema.get("type") or ""))[:_LONGEST_ARGUMENT]
    if isinstance(choices := schema.get("enum"), list):
        text += f" [{', '.join(str(choice)[:40] for choice in choices[:_MOST_CHOICES])}]"
    return text.strip()


def _squeezed(text: str) -> str:
    return " ".join(text.split())
