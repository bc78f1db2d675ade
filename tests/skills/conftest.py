import json
from collections.abc import Callable
from pathlib import Path

import pytest

from skillpick.errors import SkillpickError
from skillpick.skills.sources import SourceLike, load_catalogue


@pytest.fixture
def write(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Callable[[str, object], str]:
    """Write text, bytes, or data as JSON, in an empty working folder, so that messages hold short paths."""
    monkeypatch.chdir(tmp_path)

    def write(name: str, content: object) -> str:
        if not isinstance(content, str | bytes):
            content = json.dumps(content, indent=1)
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    return write


@pytest.fixture
def refusal() -> Callable[..., str]:
    """The message with which sources are refused."""

    def refusal(*sources: SourceLike, overlay: str | None = None) -> str:
        with pytest.raises(SkillpickError) as caught:
            load_catalogue(sources, overlay=Path(overlay) if overlay else None)
        return str(caught.value)

    return refusal


@pytest.fixture
def reported() -> Path:
    return Path(__file__).parent / "reported"
