"""A library that is ready to serve."""

import logging
from contextlib import suppress

from skillpick.library.files import Files
from skillpick.library.library import Library
from skillpick.library.upload import upload
from skillpick.settings import Settings
from skillpick.store.database import Store
from skillpick.store.errors import Conflict

log = logging.getLogger("skillpick")


def open_library(settings: Settings) -> Library:
    """A shared store that is still empty takes its first catalogue from the files."""
    library = Library(settings, Store(settings.store))
    if library.store.shared and settings.sources:
        if library.live.state.number:
            log.info("Replicas serve the store only. Edits to the files go live with `skillpick publish`.")
        else:
            files = Files.read(settings)
            with suppress(Conflict):  # Another replica was first.
                library.change(
                    lambda stored: [] if stored.state.number else upload(stored, files), "serve", "First start"
                )
    library.prepare()
    for problem in library.problems.values():
        log.warning(problem)
    if not (library.live.skills or settings.proxy.upstream):
        log.warning("The catalogue is empty. Publish a skill, or name a source with -c.")
    return library
