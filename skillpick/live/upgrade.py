"""Opening a history from format 1, which held only what was published and was laid over the files."""

from skillpick.live.diff import summary
from skillpick.live.files import Files
from skillpick.live.imports import import_skills
from skillpick.live.merge import same
from skillpick.store.changes import Change, History, State, Version
from skillpick.store.tables import now


def put_files_under(history: History, files: Files) -> None:
    """As change 0, so that a roll-back to any of the old changes finds every skill."""
    if written := import_skills(State(), files.contents, ()):
        history.commit(Change(0, now(), "files", "First read", summary(written), ""), written)


def without_lapsed_edits(merged: Version, earlier: Version) -> Version:
    """In format 1, an edit or a retirement lapsed when its skill's file changed, and lists were always the files'."""
    if merged.kind == "skill" and earlier.base and same(earlier.base["definition"], merged.base["definition"]):
        return merged
    return merged._replace(action="publish", content=merged.base) if merged.in_files else merged
