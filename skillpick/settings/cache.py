"""The one setting that is the machine's, not the team's."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_dir() -> Path:
    """Where converted models, embeddings and fitted routers are kept. Deleting it loses only time."""
    return Path(os.environ.get("SKILLPICK_CACHE_DIR") or user_cache_path("skillpick")).expanduser()
