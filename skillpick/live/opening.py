"""The live catalogue that the settings describe."""

import logging

from skillpick.errors import SkillpickError
from skillpick.live.catalogue import LiveCatalogue, Plan
from skillpick.live.files import Files, whole
from skillpick.live.imports import import_files, is_edited
from skillpick.live.release import Release
from skillpick.live.setup import Paths, could_be_of, followed, followed_by, history_of, source_names
from skillpick.live.watched import WatchedCatalogue
from skillpick.settings import Settings
from skillpick.skills.names import some
from skillpick.store.changes import History, Version
from skillpick.store.database import Store
from skillpick.store.errors import Conflict

log = logging.getLogger("skillpick")


def open_to_serve(settings: Settings, store: Store) -> LiveCatalogue:
    """Ready to serve."""
    if not settings.sources:
        live = LiveCatalogue(settings, next(iter(History.all_in(store)), History(store)))
    elif store.shared:
        live = _replica(settings, store)
    else:
        live = WatchedCatalogue(settings, history_of(settings, store))
    live.start()
    if not (live.release.skills or settings.proxy.upstream):
        log.warning("The catalogue is empty. Publish a skill, or name a source with -c.")
    return live


def open_to_edit(settings: Settings, store: Store) -> LiveCatalogue:
    """For a command. It takes in the files only if they are the service's: -c alone would drop the overlay."""
    history = history_of(settings, store)
    if store.shared or not settings.sources or followed_by(history) not in (None, Paths.named_by(settings, store)):
        return LiveCatalogue(settings, history)
    (watched := WatchedCatalogue(settings, history)).start()
    return watched


def open_to_publish(settings: Settings, store: Store, files: Files, *, overwrite: bool) -> tuple[LiveCatalogue, Plan]:
    """A store that only `publish` has filled takes new sources in beside the others."""
    histories = History.all_in(store)
    is_open = len(histories) == 1 and not histories[0].listed(before=1, limit=1)
    live = LiveCatalogue(settings, histories[0] if is_open else history_of(settings, store))
    paths = Paths.named_by(settings, store)

    def plan(release: Release) -> list[Version]:
        theirs = followed(release.state)
        if theirs and not overwrite:
            _refuse_dropped_settings(theirs, paths)
        is_ours = not store.shared and (not release.state.versions or theirs == paths)
        written = import_files(release, files, paths if is_ours else None, overwrite=overwrite)
        after = release.state.after(written, 0)
        if kept := ", ".join(some([name for name in files.skills if is_edited(after.get("skill", name))])):
            log.warning("The store keeps its own edits to %s. With --overwrite, the files replace them.", kept)
        return written

    return live, plan


def _refuse_dropped_settings(theirs: Paths, ours: Paths) -> None:
    if set(theirs.source_names).isdisjoint(ours.source_names):
        return
    for name in ("overlay", "core"):
        if theirs.applied[name] and not ours.applied[name]:
            raise Conflict(
                f"the store has these sources with the {name} {', '.join(theirs.applied[name])}, which this would "
                "drop. Publish with the same settings, or with --overwrite."
            )


def _replica(settings: Settings, store: Store) -> LiveCatalogue:
    """Only the first to find the store empty takes in its files. As on SQLite, they pass no gate."""
    live = LiveCatalogue(settings, History(store))
    if live.release.state.versions:
        log.info("Replicas serve the store only. Edits to the files go live with `skillpick publish`.")
    else:
        whole((files := Files.read(settings)).catalogue)
        live.change(
            lambda release: [] if release.state.versions else import_files(release, files),
            "serve",
            "First start",
            gated=False,
        )
    if not could_be_of(live.release.state, settings):
        theirs = ", ".join(sorted(source_names(live.release.state)))
        raise SkillpickError(
            f"{store} holds another catalogue, from {theirs}. Name another --store, or publish these sources to it."
        )
    return live
