"""The files that a SKILL.md links to."""

import base64
import mimetypes
import re
from collections import deque
from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path
from urllib.parse import quote, unquote

from mcp.types import BlobResourceContents, ContentBlock, EmbeddedResource, ImageContent, TextContent

from skillpick.errors import SkillpickError
from skillpick.skills.skill import Skill

LARGEST_FILE = 2_000_000
_MOST_LINKS = 2000
# A Markdown link, or a word: as often as not, instructions name a file in backticks or in a command.
_MENTION = re.compile(r"\]\(<?([^()<>#\n]{1,300})|([\w./-]+)")
_ASCII_PATH = re.compile(r"[\w./-]+", re.ASCII)


def folder_of(skill: Skill) -> Path | None:
    file = skill.origin.file
    return file.parent.resolve() if file and file.name.lower() == "skill.md" else None


def links(skill: Skill, folders: Collection[Path]) -> Iterator[tuple[str, Path]]:
    """Each as written and as found, nearest first, on through linked Markdown. All are inside the `folders`."""
    if not (home := folder_of(skill)):
        return
    waiting, seen = deque([(skill.body, home)]), set[Path]()
    while waiting:
        text, folder = waiting.popleft()
        for written, path in _mentioned(text, [folder, home]):
            if not (found := _inside(path, folders)):
                continue
            yield written, found
            if found not in seen and found.suffix.lower() == ".md" and found.stat().st_size <= LARGEST_FILE:
                seen.add(found)
                waiting.append((found.read_text("utf-8", "replace"), found.parent))


def linked_file(skill: Skill, asked: str, folders: Collection[Path]) -> ContentBlock:
    """What was asked for is only compared with the links, and never opened itself."""
    home, wanted = folder_of(skill), Path(unquote(asked.partition("#")[0]))
    for written, file in islice(links(skill, folders), _MOST_LINKS):
        if wanted == Path(written) or (home and home / wanted == file):
            return _content(file, written)
    raise SkillpickError(f'"{skill.name}" links to no file "{asked:.300}". Give the path as its instructions do.')


def _mentioned(text: str, bases: list[Path]) -> Iterator[tuple[str, Path]]:
    words = (
        word for link, word in _MENTION.findall(text) for word in (_target(link), word, *_ASCII_PATH.findall(word))
    )
    for written in dict.fromkeys(word.rstrip(".") for word in words):
        if len(written) > 255 or not ("." in written or "/" in written):
            continue
        # What follows a placeholder, as in {baseDir}/scripts/run.py, begins with a slash.
        for path in dict.fromkeys(base / written.lstrip("/") for base in bases):
            if written.strip("./") and written.endswith("/") and _is(path, folder=True):
                yield from ((written + each.name, each) for each in sorted(path.iterdir()))
            else:
                yield written, path


def _target(link: str) -> str:
    return unquote(link.partition(' "')[0].strip())


def _inside(path: Path, folders: Collection[Path]) -> Path | None:
    """Symbolic links are followed first. Hidden files, such as .env, are nobody's instructions."""
    if not _is(path, folder=False):
        return None
    found = path.resolve()
    folder = next((each for each in found.parents if each in folders), None)
    return found if folder and not any(part.startswith(".") for part in found.relative_to(folder).parts) else None


def _is(path: Path, *, folder: bool) -> bool:
    try:
        return path.is_dir() if folder else path.is_file()
    except OSError:
        return False


def _content(file: Path, written: str) -> ContentBlock:
    if file.stat().st_size > LARGEST_FILE:
        raise SkillpickError(f'"{written}" is larger than the limit of {LARGEST_FILE:,} bytes.')
    data = file.read_bytes()
    try:
        return TextContent(text=data.decode("utf-8-sig"))
    except UnicodeDecodeError:
        kind, encoded = mimetypes.guess_type(file)[0] or "application/octet-stream", base64.b64encode(data).decode()
    if kind.startswith("image/"):
        return ImageContent(data=encoded, mime_type=kind)
    return EmbeddedResource(resource=BlobResourceContents(uri=f"skill:{quote(written)}", mime_type=kind, blob=encoded))
