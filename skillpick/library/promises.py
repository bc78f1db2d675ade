"""What a skill must keep to be published: its own tests, and the schemas of its major version."""

from collections.abc import Sequence

from skillpick.library.definitions import skill_of
from skillpick.library.edition import Edition
from skillpick.library.gatekeeper import Refused
from skillpick.runtime.backends.folder.testing import run_tests
from skillpick.runtime.versions.compatibility import SchemaChange, changes_between
from skillpick.skills.catalogue import Catalogue
from skillpick.store.changes import Version


def require_tests(catalogue: Catalogue) -> None:
    if failed := [str(each) for each in run_tests(catalogue) if not each.passed]:
        raise Refused(failed)


def require_compatible(live: Edition, written: Sequence[Version]) -> list[SchemaChange]:
    """Gives the changes to schemas, and raises if one breaks callers without a new major version."""
    changes = [
        change
        for version in written
        if (version.kind, version.action) == ("skill", "publish") and version.name in live.skills
        for change in changes_between(live.skills[version.name], skill_of(version), live.catalogue)
    ]
    if refused := [str(change) for change in changes if change.refused]:
        raise Refused(refused)
    return changes
