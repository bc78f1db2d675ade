"""The skills that coding agents load: the user's, the project's and those of plugins."""

import logging
import os
import re
import tomllib
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import platformdirs

from skillpick.errors import SkillpickError
from skillpick.integrations.coding_agents import hosts
from skillpick.integrations.coding_agents.hosts import HOSTS, HostName
from skillpick.skills.files.document import read_text
from skillpick.skills.files.json_text import json_value, without_comments
from skillpick.skills.installed import Installed
from skillpick.skills.plugins import KINDS, MANIFEST_FOLDERS

log = logging.getLogger("skillpick")


def installed_sources(cwd: Path, host: HostName | None = None) -> list[Installed]:
    """Those of one host, or of all, in the order in which a name is looked up."""
    finders = {"claude": _claude, "codex": _codex, "gemini": _gemini, "cursor": _cursor}
    project, found = project_folders(cwd), dict[str, Installed]()
    for name in [host] if host else HOSTS:
        for source in finders[name](project):
            if os.path.exists(source.path):  # noqa: PTH110 (Path's own raises where it may not look.)
                found.setdefault(os.path.realpath(source.path), source)
    return [source.model_copy(update={"precedence": number}) for number, source in enumerate(found.values())]


def taught_file() -> Path:
    """Where `teach` keeps the examples of installed skills, for all projects. They were paid for, so it is no cache."""
    return platformdirs.user_data_path("skillpick") / "examples.jsonl"


def project_folders(cwd: Path) -> list[Path]:
    """From the working folder up to the root of its repository."""
    folders = [folder for folder in (cwd, *cwd.parents) if folder != hosts.home()]
    root = next((at for at, folder in enumerate(folders) if os.path.lexists(folder / ".git")), 0)
    return [] if cwd == hosts.home() else folders[: root + 1]


def _claude(project: Sequence[Path]) -> Iterator[Installed]:
    own, theirs = HOSTS["claude"].folder, [folder / ".claude" for folder in project]
    files = [folder / name for folder in (own, *reversed(theirs)) for name in ("settings.json", "settings.local.json")]
    settings = list(map(_read, files))
    enabled = {key: value for each in settings for key, value in _table(each, "enabledPlugins").items()}
    states = {key: value for each in settings for key, value in _table(each, "skillOverrides").items()}
    overrides: dict[str, Any] = {
        "turned_off": [name for name, state in states.items() if state == "off"],
        "user_only": [name for name, state in states.items() if state == "user-invocable-only"],
    }
    # A skill takes the place of a command, and the user's that of the project's, except for agents.
    for part in ("skills", "commands", "agents"):
        scopes = [("user", own), *(("project", folder) for folder in theirs)]
        for scope, folder in [*scopes[1:], scopes[0]] if part == "agents" else scopes:
            yield Installed(path=folder / part, name=scope, **overrides)

    for key, installs in _table(_read(own / "plugins/installed_plugins.json"), "plugins").items():
        for install in installs if isinstance(installs, list) else [installs]:
            if not (isinstance(install, dict) and isinstance(root := install.get("installPath"), str)):
                continue
            is_for_here = install.get("scope") not in ("project", "local") or enabled.get(key)
            is_for_here = is_for_here or Path(str(install.get("projectPath"))) in project
            if is_for_here and (enabled[key] if key in enabled else _manifest(Path(root)).get("defaultEnabled", True)):
                yield from _plugin(key.partition("@")[0], Path(root), ("skills", *KINDS))


def _codex(project: Sequence[Path]) -> Iterator[Installed]:
    own = HOSTS["codex"].folder
    config = _read(own / "config.toml")
    entries = (each for each in _listed(_table(config, "skills").get("config")) if isinstance(each, dict))
    off = [
        os.path.realpath(Path(str(each["path"])).expanduser()) if "path" in each else str(each.get("name"))
        for each in entries
        if each.get("enabled") is False
    ]
    yield from _skills("project", (folder / name for folder in project for name in (".agents", ".codex")), off)
    yield from _skills("user", (hosts.home() / ".agents", own), off)

    for key, plugin in _table(config, "plugins").items():
        name, _, marketplace = key.partition("@")
        versions = [each for each in (own / "plugins/cache" / marketplace / name).glob("*") if each.is_dir()]
        if versions and isinstance(plugin, dict) and plugin.get("enabled", True):
            yield from _plugin(name, max(versions, key=_version), ("skills",), off)


def _version(folder: Path) -> tuple[bool, list[int]]:
    """Codex loads the one called "local", or else the highest."""
    return folder.name == "local", [int(number) for number in re.findall(r"\d+", folder.name)]


def _gemini(project: Sequence[Path]) -> Iterator[Installed]:
    own = HOSTS["gemini"].folder
    settings = (_read(folder / "settings.json") for folder in (own, *(each / ".gemini" for each in project)))
    off = [str(name) for each in settings for name in _listed(_table(each, "skills").get("disabled"))]
    yield from _skills("project", (folder / name for folder in project for name in (".agents", ".gemini")), off)
    yield from _skills("user", (own.parent / ".agents", own), off)

    enablement = _read(own / "extensions/extension-enablement.json")
    here = f"{project[0] if project else hosts.home()}/"
    for extension in sorted((own / "extensions").glob("*/skills")):
        name = extension.parent.name
        rules = map(str, _listed(_table(enablement, name).get("overrides")))
        last = [rule for rule in rules if fnmatchcase(here, rule.removeprefix("!"))][-1:]
        if not (last and last[0].startswith("!")):
            yield Installed(path=extension, name=name, turned_off=tuple(off))


def _cursor(project: Sequence[Path]) -> Iterator[Installed]:
    names = (".agents", ".cursor", ".claude", ".codex")
    yield from _skills("project", (folder / name for folder in project for name in names))
    yield from _skills("user", (hosts.home() / name for name in names))


def _skills(scope: str, folders: Iterable[Path], off: Sequence[str] = ()) -> Iterator[Installed]:
    return (Installed(path=folder / "skills", name=scope, turned_off=tuple(off)) for folder in folders)


def _plugin(name: str, root: Path, parts: Sequence[str], off: Sequence[str] = ()) -> Iterator[Installed]:
    """A manifest's paths add to `skills`, but replace the other folders. So do those of a marketplace at the root."""
    manifest = _manifest(root)
    entries = _listed(_read(root / ".claude-plugin/marketplace.json").get("plugins"))
    entry = next((each for each in entries if isinstance(each, dict) and each.get("name") == name), {})
    for part in parts:
        paths = _listed(entry.get(part)) or _listed(manifest.get(part)) or [part]
        if part == "skills" and not entry.get(part):
            paths = ["skills", *paths, *(["SKILL.md"] if not os.path.lexists(root / "skills") else [])]
        for path in filter(os.path.exists, (root / each for each in paths if isinstance(each, str))):
            yield Installed(path=path, name=name, is_plugin=True, turned_off=tuple(off))


def _manifest(root: Path) -> dict[str, Any]:
    return next(filter(None, (_read(root / folder / "plugin.json") for folder in MANIFEST_FOLDERS)), {})


def _read(file: Path) -> dict[str, Any]:
    """Another program's settings. If they are broken, the skills are still found."""
    if not os.path.isfile(file):  # noqa: PTH113 (Path's own raises where it may not look.)
        return {}
    try:
        text = read_text(file)
        data = tomllib.loads(text) if file.suffix == ".toml" else json_value(without_comments(text), file)
    except (SkillpickError, tomllib.TOMLDecodeError) as error:
        log.warning("Passed over %s", error if isinstance(error, SkillpickError) else f"{file}: {error}")
        return {}
    return data if isinstance(data, dict) else {}


def _table(settings: dict[str, Any], key: str) -> dict[str, Any]:
    return value if isinstance(value := settings.get(key), dict) else {}


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []
