"""Whether descriptions still say something. Examples can carry the routing, but a model sees only descriptions."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain

from skillpick.eval.content_words import PLACEHOLDER, content_words
from skillpick.eval.copies import wording
from skillpick.eval.reports.wording import one_line
from skillpick.index.language import is_english
from skillpick.index.terms import spaced, terms
from skillpick.router.router import Router
from skillpick.skills.skill import Skill

_OPENING = 500
"""Characters. A description that says anything has begun to by then."""
_GENERAL = content_words(
    "action anything description everything job needed nothing request skill task user whatever work "
    "东西 事情 某些 任务 请求 用户 描述 做 做事"
).keys()
_SHARED_BY = 3
_ENOUGH_EXAMPLES = 5
_MOST_UNRELATED = 0.25
"""Of the catalogue. A good description can miss every word of its skill's name and examples, but few do."""


def useless_descriptions(router: Router) -> dict[str, str]:
    """The skills whose description tells a model nothing, each with the reason. A bare label is not one."""
    skills, examples = router.catalogue.skills, defaultdict[int, list[str]](list)
    for example in router.lessons.examples:
        for position in example.expected:
            examples[position].append(example.request)
    # Several sources may have the same skill, so only different names count.
    sharers = Counter(text for text, _ in {(skill.description, skill.bare_name) for skill in skills})

    useless: dict[str, str] = {}
    unrelated: dict[str, str] = {}
    for position, skill in enumerate(skills):
        text = _opening(skill)
        if wording(spaced(text)) == wording(spaced(skill.bare_name)):
            continue
        shown, words = f'"{one_line(text, 40)}"', content_words(text)
        if not text or PLACEHOLDER.match(text):
            useless[skill.name] = f"{shown} is a placeholder" if text else "empty"
        elif not words.keys().isdisjoint(content_words(skill.bare_name)):
            continue
        elif words.keys() <= _GENERAL:
            useless[skill.name] = f"{shown} says nothing"
        elif sharers[skill.description] >= _SHARED_BY:
            useless[skill.name] = f"{shown} is the same for {sharers[skill.description]:,} skills"
        elif _is_unrelated(" ".join(words.values()), text, examples[position]):
            (useless if len(words) <= 2 else unrelated)[skill.name] = f"{shown} has no word of its name or examples"
    return useless | unrelated if len(unrelated) > _MOST_UNRELATED * len(skills) else useless


def description_lengths(router: Router) -> dict[str, int]:
    """In words, by skill. A useless description has none."""
    useless = useless_descriptions(router)
    return {skill.name: 0 if skill.name in useless else len(wording(_opening(skill))) for skill in router.catalogue}


def is_gutted(skill: Skill, before: int, after: int) -> bool:
    """From its lengths. Shortening is fine, until little is left but the name."""
    if 2 * after >= before:
        return False
    added = content_words(_opening(skill)).keys() - content_words(skill.bare_name).keys()
    return not added or (len(added) == 1 and after <= before / 4) or after <= min(5, before / 5)


def _opening(skill: Skill) -> str:
    return skill.description.strip()[:_OPENING]


def _is_unrelated(words: str, description: str, examples: Sequence[str]) -> bool:
    """Words can be compared only within a language."""
    english = is_english(description)
    examples = [example for example in examples if is_english(example) == english]
    return len(examples) >= _ENOUGH_EXAMPLES and set(terms(words)).isdisjoint(chain.from_iterable(map(terms, examples)))
