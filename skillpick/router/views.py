"""The texts through which a skill is found."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from skillpick.index.pieces import passages, sentences
from skillpick.index.terms import spaced
from skillpick.skills.skill import Skill

_PASSAGE_BYTES = 800
_MOST_SENTENCES = 12
_HEADING = re.compile(r"^#{1,3} +(.+)", re.MULTILINE)
_CODE_BLOCK = re.compile(r"^```.*?^```", re.MULTILINE | re.DOTALL)


class Views(NamedTuple):
    main: list[str]
    """Averaged into the skill's main vector."""
    details: list[str]
    """Each could be all that a request is about, and gets a vector of its own."""
    outline: str
    """What the body is about."""
    keywords: str


def views(skill: Skill) -> Views:
    """Constraints are left out: "not for refunds" would attract refunds."""
    name = spaced(skill.bare_name)
    description = list(dict.fromkeys(sentences(skill.description)))
    scenarios = list(skill.scenarios)
    parameters = "; ".join(_parameters(skill.input_schema))

    lead, *rest = passages(" ".join(description), _PASSAGE_BYTES) or [name]
    titled = name if lead.casefold() == name.casefold() else f"{name}: {lead}"
    everything = passages(" ".join([titled, *scenarios, parameters]), _PASSAGE_BYTES)[0]
    details = [] if len(description) < 2 else description if len(description) <= _MOST_SENTENCES else rest
    keywords = [skill.bare_name, skill.bare_name, *skill.aliases, *description, *scenarios, *skill.tags, parameters]
    return Views([name, lead, titled, everything], details + scenarios, _outline(skill.body), " ".join(keywords))


def _parameters(schema: dict[str, Any] | None) -> Iterator[str]:
    properties = (schema or {}).get("properties")
    for name, rules in properties.items() if isinstance(properties, dict) else ():
        rules = rules if isinstance(rules, dict) else {}
        choices = rules["enum"][:20] if isinstance(rules.get("enum"), list) else []
        yield " ".join(map(str, [f"{spaced(str(name))}:", rules.get("description") or "", *choices])).strip()


def _outline(body: str) -> str:
    """The opening of the prose, then the headings."""
    if not (prose := _CODE_BLOCK.sub("", body[:100_000]).strip()):
        return ""
    opening = passages(_HEADING.sub("", prose[:_PASSAGE_BYTES]), _PASSAGE_BYTES // 2)[:1]
    outline = ". ".join([*opening, *_HEADING.findall(prose)])
    return "".join(passages(outline, _PASSAGE_BYTES)[:1])
