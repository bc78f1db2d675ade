"""A progress bar for work that turns out to be long."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")


def tracked(items: Iterable[Item], total: int, title: str, unit: str = " texts") -> Iterator[Item]:
    """The items. After a second, a bar on standard error shows how far they are, if that is a terminal."""
    from tqdm import tqdm

    yield from tqdm(items, title, total, delay=1, disable=None, leave=False, unit=unit)
