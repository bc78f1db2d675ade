"""The settings and their files as they were at a git revision. The working copy and git's index stay untouched."""

import logging
import os
import subprocess
from pathlib import Path

from skillpick.errors import SkillpickError
from skillpick.settings import Settings

log = logging.getLogger("skillpick")
_FILE_LISTS = ("examples", "traffic", "calibrate")


class Past:
    def __init__(self, revision: str, near: Path, scratch: Path) -> None:
        """`near` is a path in the repository, and `scratch` an empty folder for the old files."""
        self._revision, self._scratch = revision, scratch
        self._root = near.resolve() if near.is_dir() else near.resolve().parent
        if not (root := self._git("rev-parse", "--show-toplevel")):
            raise SkillpickError(f"{near} is not in a git repository, so there is no revision to compare with.")
        self._root = Path(root.removesuffix("\n"))
        tree = self._git("rev-parse", "--verify", "--end-of-options", f"{revision}^{{tree}}")
        if not tree or self._git("read-tree", tree.strip(), past=True) is None:
            raise SkillpickError(f'{self._root} has no revision "{revision}". In a shallow clone, fetch it first.')

    def settings(self, now: Settings, file: Path | None) -> Settings:
        """`file` is where `now` was read from. What was typed on top of it holds for the past too."""
        fields = dict(now)
        if file and (old_file := self._then(file)):
            stored, old = Settings.load(file), self._read(old_file, file)
            fields |= {key: getattr(old, key) for key, value in now if value == getattr(stored, key)}

        moved = ((source, self._then(source.path)) for source in fields["sources"])
        fields["sources"] = [source.model_copy(update={"path": path}) for source, path in moved if path]
        if not fields["sources"]:
            raise SkillpickError(f'none of the sources was there at "{self._revision}". Name a later revision.')
        fields["overlay"] = fields["overlay"] and self._then(fields["overlay"])
        fields |= {key: list(filter(None, map(self._then, fields[key]))) for key in _FILE_LISTS}
        return Settings.model_validate(fields)

    def _then(self, path: Path) -> Path | None:
        """None if it was not there yet. A path that git does not follow has no past, and stands for itself."""
        if not path.resolve().is_relative_to(self._root):
            return _unfollowed(path)
        inside = path.resolve().relative_to(self._root)
        if files := self._git("--literal-pathspecs", "ls-files", "-z", "--", str(inside), past=True):
            # Under the repository's own name, since a source is named after its folder.
            copy = self._scratch / "files" / self._root.name
            if self._git("checkout-index", "-fz", "--stdin", f"--prefix={copy}/", stdin=files, past=True) is None:
                raise SkillpickError(f'git could not read {path} at "{self._revision}".')
            return copy / inside
        return _unfollowed(path) if self._git("check-ignore", "--", str(inside)) else None

    def _read(self, old_file: Path, file: Path) -> Settings:
        try:
            return Settings.read(old_file, file.parent)
        except SkillpickError:
            raise SkillpickError(f'{file} is not valid at "{self._revision}". Name the sources with -c.') from None

    def _git(self, *arguments: str, stdin: str = "", past: bool = False) -> str | None:
        """The output, or None if git failed."""
        environment = os.environ | ({"GIT_INDEX_FILE": str(self._scratch / "index")} if past else {})
        command = ["git", "-C", str(self._root), *arguments]
        try:
            done = subprocess.run(command, input=os.fsencode(stdin), capture_output=True, env=environment)
        except FileNotFoundError:
            raise SkillpickError("comparing with a revision needs git. Install it.") from None
        return None if done.returncode else os.fsdecode(done.stdout)


def _unfollowed(path: Path) -> Path:
    log.warning("git has no earlier version of %s, so both sides use it as it is now.", path)
    return path
