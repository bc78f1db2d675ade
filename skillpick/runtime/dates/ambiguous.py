"""The refusal to guess."""


class Ambiguous(Exception):
    """The value could mean several things. The message says which."""
