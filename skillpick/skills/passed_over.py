"""What a scan left out of a folder, and why. It looks further than the scan does, so only `list` pays for that."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from skillpick.errors import SkillpickError
from skillpick.settings import Source
from skillpick.skills.catalogue import Catalogue
from skillpick.skills.folder import A_SKILLS_OWN_FOLDERS, OTHER_FOLDERS, SKILL_MD, SKILL_YAML, is_hidden
from skillpick.skills.readers.skill_md import is_described


def passed_over(catalogue: Catalogue, sources: Sequence[Source]) -> dict[str, str]:
    """The reason for each place: a file, or a skill's line in one."""
    found = dict(catalogue.passed_over)
    read = [version.origin.file for skill in catalogue for version in skill.versions]
    seen = {file.resolve() for file in (*read, *(Path(place.removesuffix(":1")) for place in found)) if file}
    seen_folders = {file.parent for file in seen if file.name.lower() in SKILL_MD + SKILL_YAML}
    for source in sources:
        for file in _like_skills(source.path):
            real = file.resolve()
            # Other Markdown below a skill is its own, unless that skill stands for the whole pack.
            homes = {real.parent} if _is_a_skill(file) else set(real.parents) - {source.path.resolve()}
            if real not in seen and seen_folders.isdisjoint(homes):
                found[str(file)] = _why(file, file.parent.relative_to(source.path).parts)
    return dict(sorted(found.items()))


def _like_skills(root: Path) -> Iterator[Path]:
    for folder, folders, names in os.walk(root):
        folders[:] = [name for name in folders if name not in OTHER_FOLDERS]
        for file in (Path(folder, name) for name in names):
            with suppress(SkillpickError):
                if _is_a_skill(file) or (file.suffix.lower() == ".md" and file.is_file() and is_described(file)):
                    yield file


def _is_a_skill(file: Path) -> bool:
    return file.name.lower() in SKILL_MD + SKILL_YAML


def _why(file: Path, folders: Sequence[str]) -> str:
    if hidden := next(filter(is_hidden, folders), None):
        return f"it is in the hidden folder {hidden}"
    if not _is_a_skill(file):
        return "it has a description, but is no SKILL.md, and not in a plugin's agents or commands"
    if own := next((name for name in folders if name in A_SKILLS_OWN_FOLDERS), None):
        return f"it is among the {own} of another skill"
    return "it is too deep in the folder"
