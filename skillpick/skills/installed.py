"""A source that was found, not named."""

from skillpick.settings import Source


class Installed(Source):
    """A place that a coding agent loads skills from, with what its settings say about them."""

    precedence: int = 0
    """Of two skills with one name, that of the lower number counts."""
    is_plugin: bool = False
    """A plugin has a namespace of its own."""
    turned_off: tuple[str, ...] = ()
    """Names, or real paths of skills."""
    user_only: tuple[str, ...] = ()
