"""The library that the settings describe."""

import logging

from skillpick.errors import SkillpickError
from skillpick.library.edition import Edition
from skillpick.library.files import Files, whole
from skillpick.library.imports import import_files, is_edited
from skillpick.library.library import Library, Plan
from skillpick.library.setup import Paths, could_be_of, followed, history_of, source_names
from skillpick.library.watched import WatchedLibrary
from skillpick.settings import Settings
from skillpick.skills.names import some
from skillpick.store.changes import History, Version
from skillpick.store.database import Store

log = logging.getLogger("skillpick")


def open_library(settings: Settings, store: Store) -> Library:
    """Ready to serve."""
    if not settings.sources:
        library = Library(settings, next(iter(History.all_in(store)), History(store)))
    elif store.shared:
        library = _replica(settings, store)
    else:
        library = WatchedLibrary(settings, history_of(settings, store))
    library.start()
    if not (library.live.skills or settings.proxy.upstream):
        log.warning("The catalogue is empty. Publish a skill, or name a source with -c.")
    return library


def open_to_edit(settings: Settings, store: Store) -> Library:
    """For a command. It takes in the files only if they are the service's: -c alone would drop the overlay."""
    library = Library(settings, history_of(settings, store))
    if store.shared or not settings.sources:
        return library
    if followed(library.live.state) not in (None, Paths.named_by(settings, store)):
        return library
    (watched := WatchedLibrary(settings, library.history)).start()
    return watched


def open_to_publish(settings: Settings, store: Store, files: Files, *, overwrite: bool) -> tuple[Library, Plan]:
    """Sources that a store's only history does not know are added to it."""
    histories = History.all_in(store)
    library = Library(settings, histories[0] if len(histories) == 1 else history_of(settings, store))
    paths = Paths.named_by(settings, store)

    def plan(live: Edition) -> list[Version]:
        is_ours = not store.shared and (not live.state.versions or followed(live.state) == paths)
        written = import_files(live, files, paths if is_ours else None, overwrite=overwrite)
        after = live.state.after(written, 0)
        if kept := ", ".join(some([name for name in files.skills if is_edited(after.get("skill", name))])):
            log.warning("The store keeps its own edits to %s. With --overwrite, the files replace them.", kept)
        return written

    return library, plan


def _replica(settings: Settings, store: Store) -> Library:
    """Only the first to find the store empty takes in its files."""
    library = Library(settings, History(store))
    if library.live.state.versions:
        log.info("Replicas serve the store only. Edits to the files go live with `skillpick publish`.")
    else:
        whole((files := Files.read(settings)).catalogue)
        library.change(lambda live: [] if live.state.versions else import_files(live, files), "serve", "First start")
    if not could_be_of(library.live.state, settings):
        theirs = ", ".join(sorted(source_names(library.live.state)))
        raise SkillpickError(
            f"{store} holds another catalogue, from {theirs}. Name another --store, or publish these sources to it."
        )
    return library
