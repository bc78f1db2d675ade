"""A pack often holds a skill more than once: for each host, as a command, and in an index. One of them counts."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from skillpick.skills.instructions import kind_of
from skillpick.skills.plugins import component_folder
from skillpick.skills.skill import Skill


def copies(skills: Sequence[Skill]) -> dict[Path, str]:
    """The files of one folder that only repeat a SKILL.md, each with the reason."""
    originals = defaultdict[str, list[Path]](list)
    listed = defaultdict[Path, list[Skill]](list)
    for skill in skills:
        if file := skill.origin.file:
            originals[skill.name].append(file.absolute()) if kind_of(skill) == "skill" else listed[file].append(skill)

    found = {}
    for file, held in listed.items() if originals else ():
        if kind_of(held[0]) == "command" and (folder := component_folder(file)):
            if any(each.is_relative_to(folder.parent / "skills") for each in originals.get(held[0].name, ())):
                found[file] = "a skill beside this command has its name, and takes its place"
        elif not kind_of(held[0]) and all(each.name in originals and is_bare(each) for each in held):
            found[file] = "it only lists skills that have a SKILL.md"
    return found


def is_bare(skill: Skill) -> bool:
    """Whether it has no more than any manifest does: a name and a description."""
    return not (skill.input_schema or skill.examples or skill.body or skill.origin.code)
