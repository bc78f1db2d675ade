"""A catalogue as a model sees it: tools on the way out, called names on the way back."""

import json
import logging
import threading
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

from skillpick.errors import SkillpickError
from skillpick.schema.dialects.names import legal_names
from skillpick.schema.dialects.portable import ExportedInput
from skillpick.schema.references import self_contained
from skillpick.skills.names import suggestion
from skillpick.skills.skill import Skill
from skillpick.skills.writers.descriptions import describe
from skillpick.skills.writers.platforms import PLATFORMS, Draft, Platform

log = logging.getLogger("skillpick")


class Toolbox:
    """Writes any of a catalogue's skills for any platform. Safe to share between threads."""

    def __init__(self, skills: Sequence[Skill]) -> None:
        self._skills = {skill.name: skill for skill in skills}
        # Kept as JSON text, so that every caller gets a copy of its own.
        self._written: dict[tuple[str, Platform, int | None], bytes] = {}
        self._warned: set[str] = set()
        self._lock = threading.Lock()

    def write(self, skills: Iterable[Skill], platform: Platform, *, max_description: int | None = None) -> Any:
        """The value of `tools` in that platform's SDK, in the order given; for "prompt", a string."""
        if platform not in PLATFORMS:
            choices = ", ".join(PLATFORMS)
            raise SkillpickError(f'there is no format "{platform}". Choose from {choices}.')
        if max_description is not None and max_description < 1:
            raise SkillpickError(f"the longest description must be at least 1 character, not {max_description}.")
        rules = PLATFORMS[platform]
        tools = [json.loads(self._tool(skill, platform, max_description), parse_constant=str) for skill in skills]
        if rules.max_tools and len(tools) > rules.max_tools:
            self._warn(f"{platform} refuses a request with more than {rules.max_tools} tools. Route, and send fewer.")
        return rules.bundle(tools)

    def get(self, called_name: str) -> Skill | None:
        """The skill behind a name that was written for any platform."""
        return self._skills.get(called_name) or self._by_exported_name.get(called_name)

    def skill(self, called_name: str) -> Skill:
        if skill := self.get(called_name):
            return skill
        raise SkillpickError(f'no skill is called "{called_name:.300}".{suggestion(called_name, self._skills)}')

    def arguments(self, called_name: str, sent: Mapping[str, Any]) -> Any:
        """A call's arguments as the skill's own schema has them, if writing renamed or wrapped any."""
        return ExportedInput(self_contained(self.skill(called_name).input_schema or {})).original_arguments(sent)

    @cached_property
    def _exported_names(self) -> dict[str, str]:
        return legal_names(self._skills)

    @cached_property
    def _by_exported_name(self) -> dict[str, Skill]:
        return {exported: self._skills[name] for name, exported in self._exported_names.items()}

    def _tool(self, skill: Skill, platform: Platform, max_description: int | None) -> bytes:
        if self._skills.get(skill.name) != skill:
            raise SkillpickError(f'skill "{skill.name}" is not from this catalogue.')
        key = (skill.name, platform, max_description)
        if key not in self._written:
            rules = PLATFORMS[platform]
            draft = Draft(
                skill,
                name=skill.name if rules.names.fullmatch(skill.name) else self._exported_names[skill.name],
                description=describe(skill, max_description),
                warn=lambda problem: self._warn(f'skill "{skill.name}": {problem}'),
            )
            self._written[key] = _serialised(rules.tool(draft))
        return self._written[key]

    def _warn(self, message: str) -> None:
        with self._lock:
            if message in self._warned:
                return
            self._warned.add(message)
        log.warning(message)


def _serialised(tool: object) -> bytes:
    # YAML gives dates, and text cut short by JavaScript ends in half an emoji; an SDK can send neither.
    return json.dumps(tool, default=str, skipkeys=True, ensure_ascii=False).encode(errors="replace")
