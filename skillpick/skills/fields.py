"""What skills and cases share: how their fields are typed, and how a misspelt one is noticed."""

from collections.abc import Collection, Iterator
from difflib import get_close_matches
from functools import lru_cache
from typing import Annotated

from pydantic import BeforeValidator, FailFast, StringConstraints

_LONGEST_SLIP = 100


def _listed(value: object) -> object:
    if value is None or (isinstance(value, str) and not value.strip()):
        return ()
    return (value,) if isinstance(value, str | int | float) else value


Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Texts = Annotated[tuple[Text, ...], FailFast(), BeforeValidator(_listed)]


def near_misses(keys: Collection[str], known: frozenset[str]) -> Iterator[str]:
    """A complaint for each key that looks like an attempt at a known field that is absent."""
    for key in keys:
        if (
            key not in known
            and len(str(key)) < _LONGEST_SLIP
            and (meant := nearest(str(key), known))
            and meant not in keys
        ):
            yield f'there is no field "{key}". Did you mean "{meant}"?'


@lru_cache(maxsize=1024)
def nearest(key: str, known: frozenset[str]) -> str | None:
    # At this cutoff "tag" and "histroy" are slips, while "task" and "request_id" are fields of their own.
    return next(iter(get_close_matches(key.strip().casefold(), known, n=1, cutoff=0.85)), None)
