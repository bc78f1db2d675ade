"""Publishing what files hold, without overwriting what others have edited in the store."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from skillpick.errors import SkillpickError
from skillpick.library import edits
from skillpick.library.definitions import content, definition, etag
from skillpick.library.edition import Edition
from skillpick.library.files import Files
from skillpick.router.lessons import Lessons
from skillpick.skills.case import Case
from skillpick.skills.catalogue import Catalogue
from skillpick.skills.names import some
from skillpick.skills.sources import load_catalogue
from skillpick.store.changes import Version
from skillpick.store.errors import Conflict

log = logging.getLogger("skillpick")


def upload(stored: Edition, files: Files, *, overwrite: bool = False) -> list[Version]:
    """The whole catalogue. Sources and lessons that the settings do not name stay as they are in the store."""
    # For its errors, which name the line of an example whose skill is unknown.
    Lessons.of(_whole(files.catalogue), examples=files.examples, calibration=files.calibration)
    return [*_skills(stored, files, overwrite), *_lists(stored, files)]


def read_definitions(sources: Sequence[Path]) -> list[dict[str, Any]]:
    return list(map(definition, _whole(load_catalogue(sources)))) if sources else []


def upload_some(live: Edition, definitions: Sequence[dict[str, Any]], retired: Sequence[str]) -> list[Version]:
    """Each definition in place of the skill of its name."""
    written = [version for fields in definitions for version in edits.publish(live, fields["name"], fields)]
    written += [version for name in retired for version in edits.retire(live, name)]
    for name, count in Counter(version.name for version in written).items():
        if count > 1:
            raise SkillpickError(f'"{name}" is named twice. Publish or retire it once.')
    return written


def _whole(catalogue: Catalogue) -> Catalogue:
    if not catalogue.complete:
        raise SkillpickError(f"{' '.join(catalogue.problems)} Nothing is published while a file cannot be read.")
    return catalogue


def _skills(stored: Edition, files: Files, overwrite: bool) -> list[Version]:
    gone = [name for name, each in stored.published.items() if each.base and each.content["source"] in files.sources]
    written, kept, conflicts = [], [], []
    for name in dict.fromkeys([*files.skills, *gone]):
        ours, theirs = files.skills.get(name), stored.skills.get(name)
        in_files, in_store, base = etag(ours), etag(theirs), stored.base(name)
        if in_files == in_store == base:
            continue
        if in_files == base and not overwrite:
            kept.append(name)
        elif in_store not in (base, in_files) and not overwrite:
            conflicts.append(name)
        else:
            written.append(
                Version("skill", name, "publish" if ours else "withdraw", content(ours), content(theirs), in_files)
            )
    if conflicts:
        raise Conflict(
            f"both the files and the store have changed {', '.join(some(conflicts))}. "
            "See `skillpick history NAME`, merge that into the files, and publish with --overwrite."
        )
    if kept:
        named = ", ".join(some(kept))
        log.warning("The store keeps its own edits to %s. With --overwrite, the files replace them.", named)
    return written


def _lists(stored: Edition, files: Files) -> Iterator[Version]:
    def rows(cases: list[Case]) -> list[dict[str, Any]]:
        return [row for case in cases if (row := _row(case, files))]

    state, settings = stored.state, stored.settings
    order = state.listed("order")
    others = [name for name in order if name not in files.skills and name.partition("/")[0] not in files.sources]
    lists: dict[str, list[Any]] = {"order": [*files.skills, *others], "hidden": sorted(files.catalogue.hidden)}
    lists |= {"examples": rows(files.examples)} if settings.examples else {}
    lists |= {"traffic": files.traffic} if settings.traffic else {}
    lists |= {"calibration": rows(files.calibration)} if settings.calibrate else {}
    for name, entries in lists.items():
        if entries != (before := state.listed(name)):
            yield Version("list", name, "publish", entries, len(before) or None)


def _row(case: Case, files: Files) -> dict[str, Any] | None:
    """Under full names, which still mean the same skills when others are published."""
    shown = [files.catalogue[name].full_name for name in case.expected if name not in files.catalogue.hidden]
    row = case.model_dump(mode="json", include={"request", "needs_all", "history"}, exclude_defaults=True)
    return row | {"expected": shown} if shown or not case.expected else None
