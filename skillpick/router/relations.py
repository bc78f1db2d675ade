"""What leads from one tool to another: likeness, a shared server, outputs that are inputs, names, and recorded runs."""

import heapq
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from math import exp
from operator import itemgetter
from typing import Any, NamedTuple

from skillpick.index.arrays import highest
from skillpick.index.keywords import without_stop_words
from skillpick.index.terms import spaced, terms
from skillpick.router.learn.together import CalledTogether
from skillpick.router.parameters import Foresight
from skillpick.router.query.mentions import names_in
from skillpick.router.router import Router
from skillpick.skills.skill import Skill

Field = tuple[str, ...]
"""The stems of a field's name, so that order_id, orderId and order_ids are one."""

_KEY = re.compile(r"""["']([\w-]{1,64})\\?["']\s*:""")
_PLAIN_NAME = re.compile(r"\b(?:[Cc]all|[Ii]nvoke) (\w+)\b|\b(\w+) (?:tool|function)\b")
_SERVER = re.compile(r"(.+)(?:__|[./])(.+)")
_LOOKUPS = frozenset(terms("get list search find read lookup retrieve view"))


class _Traits(NamedTuple):
    subject: frozenset[str]
    """The stems of its name, without a verb that only says that it looks something up."""
    reads: bool
    needs: frozenset[Field]
    gives: frozenset[Field]
    family: object


class Relations:
    """Between the skills of a router, by position. Each is worked out when it is first asked for."""

    def __init__(self, router: Router) -> None:
        self._router, self._skills = router, router.catalogue.skills
        self.together = CalledTogether(router.training.runs)
        self.of = lru_cache(4096)(self._of)
        self._traits = lru_cache(None)(lambda position: _traits(self._skills[position]))

    def _of(self, position: int) -> dict[int, float]:
        """For other skills, the probability that a run which calls this one calls them too."""
        own, prior = self._traits(position), {}
        for rank, (other, cosine) in enumerate(self._neighbours(position), 1):
            alike, its = min(max(cosine, 0) / Foresight.alike, 1) ** 2, self._traits(other)
            link = Foresight.feeding if _feeds(its, own) else Foresight.reading if _reads_for(its, own) else 1
            prior[other] = Foresight.nearest * exp(-rank / Foresight.fading) * alike * link
        skill = self._skills[position]
        texts = [skill.description, *(str(rules.get("description", "")) for rules in _rules(skill.input_schema))]
        if len(named := [other for other in self.named_in("\n".join(texts)) if other != position]) <= Foresight.few:
            prior |= {other: max(prior.get(other, 0), Foresight.referred) for other in named}
        return self.together.given(position, prior)

    def named_in(self, text: str) -> list[int]:
        """The skills that a text calls by name, with or without their server's. A key in JSON is no such call."""
        text = _KEY.sub(" ", text)
        names = [*names_in(text), *(verb or noun for verb, noun in _PLAIN_NAME.findall(text))]
        return list(dict.fromkeys(at for name in names for at in self._called.get(name.lstrip("/$"), ())))

    def fed_by(self, called: Iterable[int], fields: frozenset[Field]) -> list[int]:
        """The skills, related to those called, that need a field of their result and could not be called before."""
        fed = defaultdict[Field, dict[int, None]](dict)
        for position in called:
            new = fields - self._traits(position).needs
            for other in self.of(position) if new else ():
                for field in sorted(self._traits(other).needs & new):
                    fed[field][other] = None
        return [other for others in fed.values() if len(others) <= Foresight.few for other in others]

    def _neighbours(self, position: int) -> list[tuple[int, float]]:
        """The most alike first, with their cosines. Those of another family count as less alike."""
        likeness, family = self._router.likeness(position), self._traits(position).family
        near = {
            other: likeness.item(other) - Foresight.stranger * (self._traits(other).family != family)
            for other in highest(likeness, 3 * Foresight.neighbours).tolist()
            if other != position
        }
        return heapq.nlargest(Foresight.neighbours, near.items(), key=itemgetter(1))

    @cached_property
    def _called(self) -> dict[str, tuple[int, ...]]:
        own: dict[str, tuple[int, ...]] = {}
        short: dict[str, tuple[int, ...]] = {}
        for position, skill in enumerate(self._skills):
            for name in (bare := skill.bare_name, *skill.aliases):
                own[name] = (*own.get(name, ()), position)
            if ("__" in bare or not bare.isidentifier()) and (parts := _SERVER.fullmatch(bare)):
                short[parts[2]] = (*short.get(parts[2], ()), position)
        return short | own


def identifiers_in(result: str) -> frozenset[Field]:
    """The keys in a result's JSON. One word, such as "name", could be any tool's input, so "orders" is order_id."""
    fields = map(_field, set(_KEY.findall(result)))
    return frozenset(field if len(field) > 1 else (*field, "id") for field in fields)


def _reads_for(reader: _Traits, writer: _Traits) -> bool:
    """An agent looks a thing up before it changes it."""
    return reader.reads and not writer.reads and not reader.subject.isdisjoint(writer.subject)


def _feeds(giver: _Traits, taker: _Traits) -> bool:
    """Whether the one gives what the other needs. Few tools describe their output, so a name must often tell."""
    missing = taker.needs - giver.needs
    return any(field in giver.gives or not giver.subject.isdisjoint(field) for field in missing)


def _traits(skill: Skill) -> _Traits:
    parts, required = _SERVER.fullmatch(skill.bare_name), (skill.input_schema or {}).get("required")
    server = parts[1] if parts else (skill.model_extra or {}).get("server")
    words = frozenset(without_stop_words(terms(parts[2] if parts else skill.bare_name)))
    return _Traits(
        words - _LOOKUPS,
        skill.read_only or not words.isdisjoint(_LOOKUPS),
        frozenset(map(_field, map(str, required)) if isinstance(required, list) else ()),
        frozenset(map(_field, _properties(skill.output_schema))),
        (skill.origin.source, server or skill.tags[:1]),
    )


@lru_cache(maxsize=10_000)
def _field(name: str) -> Field:
    return tuple(terms(spaced(str(name)).lower().replace(" ids", " id")))


def _properties(schema: dict[str, Any] | None) -> dict[str, Any]:
    properties = (schema or {}).get("properties")
    return properties if isinstance(properties, dict) else {}


def _rules(schema: dict[str, Any] | None) -> Iterator[dict[str, Any]]:
    return (rules for rules in _properties(schema).values() if isinstance(rules, dict))
