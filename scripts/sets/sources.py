"""Reads files from a pinned commit of a GitHub repository, through a local clone."""

import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple


class SourceError(Exception):
    """A source cannot be fetched or read."""


class Source(NamedTuple):
    repository: str
    """As owner/name."""
    commit: str


class Commit(NamedTuple):
    """Files come from git's objects, so it does not matter what the clone has checked out, or with which line ends."""

    clone: Path
    hash: str

    def paths(self, folder: str) -> list[str]:
        listed = _git(self.clone, "ls-tree", "-r", "-z", "--name-only", self.hash, folder)
        return listed.decode().split("\0")[:-1]

    def read(self, path: str) -> bytes:
        return _git(self.clone, "cat-file", "blob", f"{self.hash}:{path}")

    def lines(self, path: str) -> list[str]:
        return [line.decode() for line in self.read(path).splitlines()]

    def json(self, path: str) -> Any:
        return json.loads(self.read(path))

    def json_lines(self, path: str) -> list[Any]:
        return [json.loads(line) for line in self.lines(path)]


class Clones(NamedTuple):
    """A folder of clones, each under the name that `git clone` gives it. A clone that is there is only read."""

    folder: Path

    def open(self, source: Source) -> Commit:
        clone = self.folder / source.repository.partition("/")[2]
        if not clone.exists():
            _fetch(source, clone)
        try:
            _git(clone, "cat-file", "-e", source.commit)
        except SourceError as error:
            raise SourceError(
                f"{clone} does not have commit {source.commit} of {source.repository}. "
                f"Run `git fetch origin {source.commit}` there, or name another folder with --clones."
            ) from error
        return Commit(clone, source.commit)


def _fetch(source: Source, clone: Path) -> None:
    """Takes the one commit with its small files. git fetches a large file when it is first read, and most never are."""
    print(f"Fetching {source.repository} into {clone}", file=sys.stderr)
    clone.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=clone.parent) as scratch:  # A fetch that breaks off leaves no clone behind.
        (new := Path(scratch, "clone")).mkdir()
        _git(new, "init")
        _git(new, "remote", "add", "origin", f"https://github.com/{source.repository}.git")
        _git(new, "fetch", "--depth=1", "--filter=blob:limit=100k", "origin", f"{source.commit}:refs/tags/pinned")
        new.rename(clone)


def _git(clone: Path, *arguments: str) -> bytes:
    done = subprocess.run(["git", "-C", clone, *arguments], capture_output=True)
    if done.returncode:
        raise SourceError(f"`git {' '.join(arguments)}` failed: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout
