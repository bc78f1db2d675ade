"""A skill that is a Markdown file, and what an agent needs in order to follow it."""

import re
from itertools import islice
from pathlib import Path

from skillpick.skills.plugins import plugin_root
from skillpick.skills.skill import Skill

_PLACEHOLDER = re.compile(r"\{baseDir\}|\$(\{)?CLAUDE_(SKILL_DIR|PLUGIN_ROOT)\b(?(1)\})")


def kind_of(skill: Skill) -> str | None:
    """What a coding agent calls it: a skill, an agent or a command. None if it is no Markdown file."""
    if not (file := skill.origin.file) or not file.name.lower().endswith(".md"):
        return None
    return "skill" if file.name.lower() == "skill.md" else str(getattr(skill, "kind", "skill"))


def home_of(skill: Skill) -> Path | None:
    """The folder that the paths in its instructions start from."""
    file = skill.origin.file
    return file.parent.resolve() if file and (kind_of(skill) or file.stem.lower() == "skill") else None


def folder_with_files(skill: Skill) -> Path | None:
    """Its folder, if there is more in it than the instructions."""
    home = home_of(skill)
    return home if home and len(list(islice(home.glob("*"), 2))) > 1 else None


def instructions(skill: Skill) -> str:
    """The body, with the hosts' placeholders for its folder and its plugin's filled in."""
    if not (skill.origin.file and (home := home_of(skill))):
        return skill.body
    root = plugin_root(skill.origin.file) or home
    return _PLACEHOLDER.sub(lambda found: str(root if found[2] == "PLUGIN_ROOT" else home), skill.body)
