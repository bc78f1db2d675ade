"""The texts that are indexed for a skill: several views for dense search, and one for BM25."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from skillpick.index.pieces import passages, sentences, size
from skillpick.index.terms import spaced
from skillpick.router.parameters import Indexing
from skillpick.router.query.language import is_english
from skillpick.skills.skill import Skill

_AS_REQUESTS = ("what is my {}?", "I need help with {}", "can you {} for me", "I would like to know about my {}")
_MOST_OPERATIONS = 500
_LIST_MARKER = re.compile(r"^[\s\d.)*`'\"-]*")
_HEADING = re.compile(r"^#{1,3} +(.+)", re.MULTILINE)
_CODE_BLOCK = re.compile(r"^```.*?^```", re.MULTILINE | re.DOTALL)


class Views(NamedTuple):
    title: str
    main: list[str]
    """Averaged into the skill's main vector."""
    details: list[str]
    """Each could be all that a request is about, and gets a vector of its own."""
    outline: str
    """What the body is about."""
    keywords: str

    @property
    def texts(self) -> list[str]:
        """Those that are embedded, each once."""
        return list(filter(None, dict.fromkeys([*self.main, *self.details, self.outline])))


def views(skill: Skill) -> Views:
    """Constraints are left out: "not for refunds" would attract refunds."""
    name = spaced(skill.bare_name)
    description = list(dict.fromkeys(sentences(skill.description)))
    scenarios = list(skill.scenarios)
    inputs = list(_parameters(skill.input_schema))
    parameters = "; ".join(map(str, inputs))

    lead, *_ = passages(" ".join(description), Indexing.passage_bytes) or [name]
    titled = name if lead.casefold() == name.casefold() else f"{name}: {lead}"
    everything = passages(" ".join([titled, *scenarios, parameters]), Indexing.passage_bytes)[0]
    main = [name, lead, titled, everything]
    keywords = [skill.bare_name, skill.bare_name, *description, *scenarios, parameters]
    if everything == name and is_english(name):
        # A bare label has one view. Worded as requests, it lands nearer to them. Its few words fill that vector
        # already, so they count only once as keywords.
        main = [name, name, *(form.format(name) for form in _AS_REQUESTS)]
        keywords = [skill.bare_name]
    operations = islice((text for each in inputs for text in each.operations), _MOST_OPERATIONS)
    details = [*_details(description), *scenarios, *operations]
    return Views(titled, main, details, _outline(skill.body), " ".join([*keywords, *skill.aliases, *skill.tags]))


def described_in_english(skill: Skill) -> bool:
    return is_english(skill.description or skill.bare_name)


def _details(description: list[str]) -> list[str]:
    """Its sentences. Of very many, the first and last stay apart, and the rest are read in passages."""
    if len(description) <= Indexing.max_details:
        return description if len(description) > 1 or size("".join(description)) > Indexing.passage_bytes else []
    edge = Indexing.max_details // 4
    middle = passages(" ".join(description[edge:-edge]), Indexing.passage_bytes // 2)
    return [*description[:edge], *middle, *description[-edge:]]


class _Parameter(NamedTuple):
    name: str
    description: str
    choices: list[str]

    def __str__(self) -> str:
        return " ".join([f"{spaced(self.name)}:", self.description, *self.choices]).strip()

    @property
    def operations(self) -> list[str]:
        """Many tools do several things, and explain each only here: "get_reviews - Get the reviews of …"."""
        lines = (_LIST_MARKER.sub("", line) for line in self.description.splitlines())
        found = [line[: Indexing.passage_bytes] for line in lines if line.startswith(tuple(self.choices))]
        return [sentences(line)[0].replace("_", " ") for line in found] if len(found) > 1 else []


def _parameters(schema: dict[str, Any] | None) -> Iterator[_Parameter]:
    properties = (schema or {}).get("properties")
    for name, rules in properties.items() if isinstance(properties, dict) else ():
        rules = rules if isinstance(rules, dict) else {}
        choices = rules["enum"][: Indexing.max_details] if isinstance(rules.get("enum"), list) else []
        yield _Parameter(str(name), str(rules.get("description") or ""), [*filter(str.strip, map(str, choices))])


def _outline(body: str) -> str:
    """The opening of the prose, then the headings."""
    if not (prose := _CODE_BLOCK.sub("", body[:100_000]).strip()):
        return ""
    opening = passages(_HEADING.sub("", prose[: Indexing.passage_bytes]), Indexing.passage_bytes // 2)[:1]
    outline = ". ".join([*opening, *_HEADING.findall(prose)])
    return "".join(passages(outline, Indexing.passage_bytes)[:1])
