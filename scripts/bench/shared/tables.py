"""Markdown tables, as the manual shows them."""

from collections.abc import Iterable, Iterator, Sequence

Table = Iterable[Sequence[object]]
"""The headings, and then the rows."""


def markdown(table: Table) -> Iterator[str]:
    for number, row in enumerate(table):
        yield f"| {' | '.join(map(str, row))} |"
        if number == 0:
            yield "|---" * len(row) + "|"


def print_table(table: Table) -> None:
    """Prints each row as soon as it is measured."""
    for line in markdown(table):
        print(line, flush=True)
    print()


def rounded(value: float | None) -> str:
    return "-" if value is None else f"{value:,.{2 if value < 10 else 1 if value < 50 else 0}f}"
