"""The user's overlay, with the proposals that were kept."""

import io
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode

from skillpick.errors import SkillpickError
from skillpick.improve.rewrite.trials import Trial
from skillpick.skills.catalogue import Catalogue
from skillpick.skills.files.document import read_text
from skillpick.skills.skill import Skill


class Draft:
    """Keeps the entries, order and comments of the present overlay, so that a diff shows the proposals alone."""

    def __init__(self, catalogue: Catalogue, present: Path | None) -> None:
        self._catalogue = catalogue
        self._yaml = YAML()
        self._yaml.preserve_quotes, self._yaml.width = True, 4096
        self._yaml.indent(mapping=2, sequence=4, offset=2)
        written = read_text(present) if present else ""
        try:
            self._entries = self._loaded(written)
        except YAMLError as error:
            raise SkillpickError(f"{present}: cannot be copied into a new overlay: {error}") from None
        # Comments are kept on the entries beside them, and here there are none.
        self._head = "" if self._entries else "".join(f"{line}\n" for line in written.split("\n") if line[:1] == "#")

    def text(self, kept: Iterable[Trial], model: str) -> str:
        for trial in kept:
            key = self._key(trial.skill)
            # A copy, because other entries may share this one through an anchor.
            entry = (self._entries.get(key) or {}).copy()
            entry.update(_fields(trial, model))
            self._entries[key] = entry
        self._yaml.dump(self._entries, stream := io.StringIO())
        return self._head + stream.getvalue()

    def _loaded(self, written: str) -> dict[str, Any]:
        if not isinstance(root := self._yaml.compose(written), MappingNode):
            return {}
        # A skill's name is text, even 007 or null.
        for key, _ in root.value:
            if key.value != "<<":
                key.tag = "tag:yaml.org,2002:str"
        entries: dict[str, Any] = self._yaml.constructor.construct_document(root)
        return entries

    def _key(self, skill: Skill) -> str:
        """Of the last entry for this skill, which is the one that counts, or of a new one."""
        names = {skill.name, skill.full_name, *skill.aliases}
        present = [key for key in self._entries if key in names and self._catalogue[key].name == skill.name]
        # An overlay is applied before it hides anything, so a hidden namesake makes the bare name ambiguous.
        has_namesake = any(name.endswith(f"/{skill.name}") for name in self._catalogue.hidden)
        return present[-1] if present else skill.full_name if has_namesake else skill.name


def _fields(trial: Trial, model: str) -> dict[str, Any]:
    """`generated` says which texts are a model's, those of earlier rounds included."""
    skill, proposal = trial.skill, trial.proposal
    earlier = getattr(skill, "generated", None)
    generated = (earlier if isinstance(earlier, dict) else {}) | {"labelled_by": "model", "model": model}
    fields: dict[str, Any] = {}
    if proposal.description:
        fields["description"], generated["description"] = proposal.description, True
    if proposal.examples:
        fields["examples"] = [*skill.examples, *proposal.examples]
        generated["examples"] = [*generated.get("examples", ()), *proposal.examples]
    return fields | {"generated": generated}
