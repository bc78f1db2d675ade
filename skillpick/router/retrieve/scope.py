"""Skills as evidence: a disclaimer counts for the skill that it refers to, and never for the one that makes it."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache

from skillpick.index.keywords import without_stop_words
from skillpick.index.terms import terms
from skillpick.router.parameters import Indexing
from skillpick.router.retrieve.disclaimers import Referral, disclaimers, may_disclaim
from skillpick.skills.skill import Skill


def scoped(skills: Sequence[Skill]) -> list[Skill]:
    """Each disclaimer moves from the description to the constraints, and its topic to the other skill's scenarios."""

    @cache
    def positions() -> dict[str, list[int]]:
        found = defaultdict[str, list[int]](list)
        for position, skill in enumerate(skills):
            for name in {name.casefold() for name in (skill.bare_name, skill.full_name, *skill.aliases)}:
                found[name].append(position)
        return dict(found)

    revised, topics = list(skills), defaultdict[int, set[str]](set)
    for position, skill in enumerate(skills):
        if any(map(may_disclaim, (skill.description, *skill.constraints))):
            revised[position], referrals = _without_disclaimers(skill, positions())
            for topic, name in referrals:
                named = positions()[name.casefold()][: Indexing.max_details]
                nearest = [at for at in named if skills[at].origin.source == skill.origin.source] or named
                if len(nearest) == 1:
                    topics[nearest[0]].add(topic)
    for position, its in topics.items():
        revised[position] = _with_topics(revised[position], sorted(its)[: Indexing.max_details])
    return revised


def _with_topics(skill: Skill, topics: list[str]) -> Skill:
    """Only those that are mostly news. A skill that many refer to would otherwise draw requests by repetition."""
    said, scenarios = set(terms(" ".join([skill.bare_name, skill.description, *skill.scenarios]))), [*skill.scenarios]
    for topic in topics:
        words = set(without_stop_words(terms(topic)))
        if 2 * len(words - said) > len(words):
            scenarios.append(topic)
            said |= words
    return skill.revised(scenarios=tuple(scenarios))


def _without_disclaimers(skill: Skill, positions: dict[str, list[int]]) -> tuple[Skill, list[Referral]]:
    properties = (skill.input_schema or {}).get("properties")
    own = (skill.bare_name, skill.full_name, *skill.aliases, *(properties if isinstance(properties, dict) else ()))
    own_names = {str(name).casefold() for name in own}

    def is_other(name: str) -> bool | None:
        return False if name.casefold() in own_names else name.casefold() in positions or None

    text, found = skill.description, list(disclaimers(skill.description, is_other))
    stated = (each for constraint in skill.constraints for each in disclaimers(constraint, is_other))
    referrals = [referral for each in (*found, *stated) for referral in each.referrals]
    if not found:
        return skill, referrals
    gaps = zip([0, *(each.end for each in found)], [*(each.start for each in found), None], strict=True)
    kept = "\n".join(filter(None, (text[start:end].strip() for start, end in gaps)))
    constraints = (*skill.constraints, *(text[each.start : each.end] for each in found))
    return skill.revised(description=kept, constraints=constraints), referrals
