"""Draws texts from a grammar, each with the roles that its parts may have.

In a grammar's file, `[name]` starts a rule, and each line and each `|` gives an alternative. `<name>` stands for a
rule, and `(a|b|)` for a choice. `{A ...}` is an aside, `{M ...}` is mentioned, `{Q ...}` is questioned, `{? ...}` may
be anything, and all else is asked. The outermost braces decide.
"""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random

from skillpick.index.encoders.tagger import Role

Roles = frozenset[Role]
Part = tuple[str, Roles]

ASKED = frozenset([Role.ASKED])
_MARKS = {"A": [Role.ASIDE], "M": [Role.MENTIONED], "Q": [Role.QUESTIONED], "?": list(Role)}
_SYMBOL = re.compile(r"<[a-z][a-z :]*>|\(\)|\(\d/\d\)|\([a-z]+[./][^|()]*\)|\{[AMQ?] |[(|)}]|[^<(){}|]+|.")


def read_rules(*files: Path) -> dict[str, list[str]]:
    """The lines of each rule. A later file's rule replaces an earlier one's."""
    rules: dict[str, list[str]] = {}
    for file in files:
        for block in file.read_text("utf-8").split("\n\n")[1:]:
            name, *lines = block.strip("\n").split("\n")
            rules[name.strip("[]")] = lines
    return rules


class Grammar:
    def __init__(self, rules: dict[str, list[str]], given: dict[str, Callable[[], Part]], random: Random) -> None:
        """`given` has the rules that are code."""
        self._given, self._random = given, random
        self._rules = {
            name: [each for line in lines for each in _choices(iter(_SYMBOL.findall(line.replace(r"\n", "\n"))))]
            for name, lines in rules.items()
        }

    def draw(self, rule: str) -> list[Part]:
        if rule in self._given:
            return [self._given[rule]()]
        return list(self._expanded(self._rules[rule]))

    def text(self, rule: str) -> str:
        return "".join(text for text, _ in self.draw(rule))

    def _expanded(self, choices: list[list]) -> Iterator[Part]:
        for item in self._random.choice(choices):
            if isinstance(item, list):
                yield from self._expanded(item)
            elif isinstance(item, tuple):
                yield from ((text, item[0]) for text, _ in self._expanded(item[1]))
            elif item.startswith("<") and item.endswith(">"):
                yield from self.draw(item[1:-1])
            else:
                yield item, ASKED


def _choices(symbols: Iterator[str]) -> list[list]:
    """Up to the closing bracket. An item is a text, a list of choices, or a pair of roles and choices."""
    choices: list[list] = [[]]
    for symbol in symbols:
        if symbol in ")}":
            break
        if symbol == "|":
            choices.append([])
        elif symbol == "(":
            choices[-1].append(_choices(symbols))
        elif symbol.startswith("{"):
            choices[-1].append((frozenset(_MARKS[symbol[1]]), _choices(symbols)))
        else:
            choices[-1].append(symbol)
    return choices
