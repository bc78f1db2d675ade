"""Whether a model could fill in a skill's parameters."""

import re
from collections.abc import Iterator
from typing import Any

from skillpick.improve.lint.finding import Finding, listed
from skillpick.index.terms import spaced
from skillpick.skills.skill import Skill

_SHOWS_FORM = ("format", "pattern", "enum", "const", "example", "examples", "default")
_SPEAKS_FOR_ITSELF = re.compile(r".+ ids?|(per )?page|page size|limit|offset|cursor")
_TELLS_FORM = re.compile(
    r"""\d|["'`(“（]|\b(e\.g|example|format|such as|like|iso|rfc|iana|unix|epoch|yyyy|hh)"""
    "|格式|例如|比如|如[：:]|示例",
    re.IGNORECASE,
)
_FORMS = {
    r"(^| )(timestamp|date ?time)$|时间戳$": '"format": "date-time"',
    r"(^| )(date|deadline|birthday)$|^date (from|to|of)|日期$": '"format": "date"',
    r"(^| )time ?zone$|时区$": '"examples": ["Asia/Shanghai"]',
    r"(^| )time$|时间$": '"examples": ["14:30"], or "format": "date-time"',
    r"(^| )duration$|时长$": '"examples": ["90m"]',
    r"(^| )phone( number)?$|电话$|手机号$": '"examples": ["+44 20 7946 0000"]',
    r"(^| )currency$|币种$": '"examples": ["EUR"]',
    r"(^| )(locale|language code)$": '"examples": ["zh-CN"]',
}
"""Names of values that can be written in many ways, and what would settle it."""


def check_parameters(skill: Skill) -> Iterator[Finding]:
    parameters = dict(_parameters(skill.input_schema))
    if bare := [name for name, rules in parameters.items() if not _is_explained(name, rules, skill)]:
        fix = f'Give each a "description": what "{bare[0]}" is, and where its value comes from.'
        yield Finding("parameter-description", (skill,), f"Nothing describes {listed(bare)}.", fix, len(bare))
    if loose := {name: form for name, rules in parameters.items() if (form := _missing_form(name, rules))}:
        fix = "; ".join(f'{form} to "{name}"' for name, form in loose.items())
        problem = f"A model must guess how to write {listed(list(loose))}."
        yield Finding("parameter-format", (skill,), problem, f"Add {fix}.", len(loose))


def _parameters(schema: dict[str, Any] | None) -> Iterator[tuple[str, dict[str, Any]]]:
    properties = (schema or {}).get("properties")
    for name, rules in properties.items() if isinstance(properties, dict) else ():
        rules = rules if isinstance(rules, dict) else {}
        # An optional parameter is usually written as a choice between its real schema and null.
        match rules.get("anyOf") or rules.get("oneOf") or rules.get("allOf"):
            case [dict(first), *_]:
                rules = first | rules
        yield str(name), rules


def _is_explained(name: str, rules: dict[str, Any], skill: Skill) -> bool:
    if str(rules.get("description") or "").strip() or rules.keys() & {"enum", "const", "$ref", "properties"}:
        return True
    # Tools made from functions often carry the docstring's list of arguments in their own description.
    is_listed = re.search(rf"\b{re.escape(name)}\W?( \(.{{0,80}}\))?[:：]", skill.description)
    return bool(is_listed or _SPEAKS_FOR_ITSELF.fullmatch(spaced(name).casefold()))


def _missing_form(name: str, rules: dict[str, Any]) -> str | None:
    if rules.get("type") != "string" or any(map(rules.get, _SHOWS_FORM)):
        return None
    if _TELLS_FORM.search(str(rules.get("description", ""))):
        return None
    return next((form for pattern, form in _FORMS.items() if re.search(pattern, spaced(name).casefold())), None)
