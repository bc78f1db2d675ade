"""Whether descriptions still say something. Examples can carry the routing, but a model sees only descriptions."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from skillpick.eval.content_words import PLACEHOLDER, content_words
from skillpick.eval.copies import wording
from skillpick.eval.reports.wording import one_line
from skillpick.eval.result import Result
from skillpick.index.encoders import load_encoder
from skillpick.index.encoders.cached import CachedEncoder
from skillpick.index.terms import spaced
from skillpick.router.models import Models
from skillpick.router.query.language import is_english
from skillpick.router.router import Router
from skillpick.skills.catalogue import Catalogue
from skillpick.skills.skill import Skill

_OPENING = 500
"""Characters. A description that says anything has begun to by then."""
_DOES_STUFF = re.compile(r"\W*(do|does|handles?) (\w+ )?(stuff|things|something)\b", re.IGNORECASE)
_GENERAL = content_words(
    "action anything description everything job needed nothing request skill task user whatever work "
    "东西 事情 某些 任务 请求 用户 描述 做 做事"
).keys()
_SHARED_BY = 3
_CASES_AT_ONCE = 256


class Match(NamedTuple):
    """How well a case finds its skill among the descriptions alone."""

    first: bool
    """Whether its own description is the nearest."""
    z_score: float
    """Of the cosine with its own description, among those with all descriptions. A useless one scores about 0."""


def matches(router: Router, results: Sequence[Result]) -> list[Match | None]:
    """None for a case that does not stand on its own or is not about a single skill."""
    positions = {skill.name: position for position, skill in enumerate(router.catalogue)}
    texts = [_opening(skill) or "-" for skill in router.catalogue]
    models, all_english = Models.of(router.catalogue, router.settings), all(map(is_english, texts))
    by_language = defaultdict[bool, list[int]](list)
    for number, each in enumerate(results):
        if len(each.expected) == 1 and each.expected[0] in positions and not each.case.history:
            by_language[all_english and is_english(each.case.request)].append(number)

    found: list[Match | None] = [None] * len(results)
    for english, numbers in by_language.items():
        encoder = CachedEncoder(load_encoder(models.for_language(english=english)))
        descriptions = encoder.for_documents().encode(texts)[:, 0]
        for start in range(0, len(numbers), _CASES_AT_ONCE):
            chunk = numbers[start : start + _CASES_AT_ONCE]
            requests = encoder.encode([results[number].case.request for number in chunk])[:, 0]
            for number, row in zip(chunk, requests @ descriptions.T, strict=True):
                own = row[positions[results[number].expected[0]]]
                found[number] = Match(bool((row >= own).sum() == 1), float((own - row.mean()) / (row.std() + 1e-4)))
    return found


def placeholders(catalogue: Catalogue) -> dict[str, str]:
    """The skills whose description was never really written, each with the reason. A bare label is not one."""
    # Several sources may have the same skill, so only different names count.
    sharers = Counter(text for text, _ in {(skill.description, skill.bare_name) for skill in catalogue})
    return {skill.name: why for skill in catalogue if (why := _reason(skill, sharers[skill.description]))}


def _reason(skill: Skill, sharers: int) -> str | None:
    text, name = _opening(skill), skill.bare_name
    if not text:
        return "empty"
    if wording(spaced(text)) == wording(spaced(name)):
        return None
    shown, words = f'"{one_line(text, 40)}"', content_words(text).keys()
    if any(pattern.match(text.removeprefix(name)) for pattern in (PLACEHOLDER, _DOES_STUFF)):
        return f"{shown} is a placeholder"
    if not words.isdisjoint(content_words(name)):
        return None
    if words <= _GENERAL:
        return f"{shown} says nothing"
    return f"{shown} is the same for {sharers:,} skills" if sharers >= _SHARED_BY else None


def _opening(skill: Skill) -> str:
    return skill.description.strip()[:_OPENING]
