"""Batches as files, for an agent or a person to answer."""

from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path

from skillpick.improve.teach.prompts import Batch
from skillpick.improve.teach.replies import PROMPT_SUFFIX
from skillpick.index.cache import fingerprint
from skillpick.skills.files.saving import save, writing


def hand_out(batches: Sequence[Batch], folder: Path) -> list[Path]:
    """Leaves a prompt in the folder for each of these batches, and for no other."""
    # The fingerprint keeps a reply that is named after its prompt from taking the place of an earlier round's.
    prompts = {
        folder / f"batch-{number:03}-{fingerprint(batch.ids)[:6]}{PROMPT_SUFFIX}": batch.text
        for number, batch in enumerate(batches, 1)
    }
    with writing(folder):
        folder.mkdir(0o700, parents=True, exist_ok=True)  # A prompt may hold real requests.
        for answered in set(folder.glob(f"batch-*{PROMPT_SUFFIX}")) - prompts.keys():
            answered.unlink()
    for file, text in prompts.items():
        save(file, text)
    return list(prompts)


def agent_skill() -> str:
    """The SKILL.md that walks a coding agent through teaching."""
    return files(__package__).joinpath("SKILL.md").read_text("utf-8")
