"""Whether a skill's name and description say enough."""

import re
from collections.abc import Iterator

from skillpick.eval.content_words import PLACEHOLDER, content_words
from skillpick.improve.lint.finding import Finding
from skillpick.index.pieces import sentences
from skillpick.router.query.language import detect_language
from skillpick.skills.skill import Skill

_SAYS_WHEN = re.compile(
    r"\b(when(ever)?|triggers?|if (the |a )?(user|you)|(use|used|useful|ideal) (this |it )?(\w+ )?(for|to|if|with|"
    r"before|after|any))\b|[时前后][，,。（( ]?(使用|调用|触发|激活|启用|用)|当.{2,80}时|适用|适合|用于|触发|场景",
    re.IGNORECASE,
)
_BARE_VERBS = content_words(
    "add call create delete fetch find list lookup new query read search set update write 查询 搜索 创建 删除 更新"
).keys()


def check_name(skill: Skill) -> Iterator[Finding]:
    if content_words(skill.bare_name).keys() - _BARE_VERBS or any(map(content_words, skill.aliases)):
        return
    opening = "".join(sentences(skill.description)[:1])[:80]
    guide = f'as its description does: "{opening}"' if len(content_words(opening)) > 1 else 'as in "cancel_order".'
    fix = f'Name it for its action and object, {guide} If it is not yours to rename, give it "aliases".'
    yield Finding("vague-name", (skill,), "The name does not say what the skill acts on.", fix)


def check_description(skill: Skill) -> Iterator[Finding]:
    if skill.scenarios or skill.examples:
        return
    text = skill.description.strip()
    words = content_words(text)
    added = words.keys() - content_words(skill.bare_name).keys()
    language = detect_language(text or skill.name)
    pattern = "“……。当用户……时使用。”" if language == "chinese" else '"Use when the user ..."'
    thin = f"Say what it does, to what, and what it gives back, in the words that users use. Then add {pattern}"

    if not text or PLACEHOLDER.match(text):
        problem = f'The description is a placeholder: "{text[:60]}"' if text else "There is no description."
        yield Finding("thin-description", (skill,), problem, thin, weight=2)
    elif len(words) < (2 if added else 4):
        problem = f'"{text[:80]}" adds {"one word" if added else "nothing"} to the name.'
        yield Finding("thin-description", (skill,), problem, thin, weight=-len(words))
    # A tool's call is its own occasion. Instructions can suit any number of them, and must say which.
    elif skill.body and language != "other" and not _SAYS_WHEN.search(text):
        fix = f'Add {pattern}, or list the occasions under "scenarios".'
        yield Finding("no-when", (skill,), "It says what the skill is, but not when to use it.", fix, -len(words))
