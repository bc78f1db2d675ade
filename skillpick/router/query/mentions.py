"""Skills that a request calls by name."""

import re
from functools import cache

from skillpick.skills.catalogue import Catalogue

_AROUND_A_NAME = " \t\r\n`\"'“”‘’.!?。！？"
_MAY_MENTION = re.compile(r"""[_./@$`"'“‘「『(-]|[a-z0-9][A-Z]""")
_MENTION = re.compile(
    r"""[`"“「『]([^`"“”「」『』\n]{1,200})[`"”」』]"""
    r"""|(?<![A-Za-z0-9])['‘]([^'‘’\n]{1,200})['’](?![A-Za-z0-9])"""
    r"""|(?<![\w./@$-])([/$][\w-]+(?::[\w-]+)+|\$(?![A-Z\d_]+\b)[\w-]+)"""  # $HOME and $5 call nothing.
    r"""|(?<![\w./@-])([/@]?\w+(?:[./-]\w+)*(?:\(\))?)""",
    re.ASCII,
)
_IDENTIFIER = re.compile(r"[_./@(-]|[a-z0-9][A-Z]")
_PLAIN_COMPOUND = re.compile(r"[a-z]+-(?:up|in|on|off|out|down|over|back)|(?:e|re|to|co)-[a-z]+", re.IGNORECASE)

_Index = dict[str, tuple[int, ...]]


class Mentions:
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._index = cache(self._indexed)

    def find(self, request: str) -> list[list[int]]:
        """For each name that is the whole request, in quotes, a command or an identifier, the skills that go by it."""
        if whole := self._called(request.strip()) or self._called(request.strip(_AROUND_A_NAME)):
            return [whole]
        return [self._meant(name) for name in names_in(request)] if _MAY_MENTION.search(request) else []

    def _meant(self, name: str) -> list[int]:
        """A skill that was read without its plugin is still called as /plugin:name."""
        if not name.startswith(("/", "$")):
            return self._called(name)
        plugin, _, own = name[1:].rpartition(":")
        in_plugin = self._called(f"{plugin}/{own}") or self._called(f"{plugin}/skills/{own}")
        return self._called(name[1:]) or in_plugin or self._called(own)

    def _called(self, name: str) -> list[int]:
        exact, folded = self._index("/" in name)
        return list(exact.get(name) or folded.get(name.casefold(), ()))

    def _indexed(self, with_full_names: bool) -> tuple[_Index, _Index]:
        """By name, and by name in any case. Few requests hold a slash, so most routers never index the full names."""
        exact: _Index = {}
        folded: _Index = {}
        for position, skill in enumerate(self._catalogue):
            for name in {skill.bare_name, *skill.aliases, *([skill.full_name] if with_full_names else ())}:
                exact[name] = (*exact.get(name, ()), position)
                folded[name.casefold()] = (*folded.get(name.casefold(), ()), position)
        return exact, folded


def names_in(text: str) -> list[str]:
    """What could be a name in it: quoted words, commands and identifiers."""
    names = []
    for quoted, single_quoted, command, word in _MENTION.findall(text):
        if command:
            names.append(command)
        elif not word:
            names += [(quoted or single_quoted).strip(), *names_in(quoted or single_quoted)]
        elif _IDENTIFIER.search(word) and not _PLAIN_COMPOUND.fullmatch(word):
            names.append(word.lstrip("/@").removesuffix("()"))
    return names
