"""The floors that `gate` holds a release to, and that the reports of `eval` and `compare` show."""

import logging
from pathlib import Path

from typer import Context

from skillpick.settings import SETTINGS_FILE, Gate, Settings

log = logging.getLogger("skillpick")


def stored_rules(settings: Settings, context: Context, files: list[Path] | None) -> Gate:
    is_bare = context.params["sources"] and not context.params["settings"]
    return (is_bare and _project_rules(settings, files or [])) or settings.gate


def _project_rules(typed: Settings, files: list[Path]) -> Gate | None:
    """-c sets skillpick.toml aside, but must not let that project's own skills or cases past its floors."""
    if not SETTINGS_FILE.exists():
        return None
    project = Settings.load(SETTINGS_FILE)
    its = {path.resolve() for path in (*project.cases, *(source.path for source in project.sources))}
    if its.isdisjoint(path.resolve() for path in (*files, *(source.path for source in typed.sources))):
        log.warning("%s is about other skills and cases, so its floors are not read.", SETTINGS_FILE)
        return None
    return project.gate
