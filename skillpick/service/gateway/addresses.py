"""Which server a prompt's name or a resource's URI belongs to. Each stays as it is, unless two servers claim it."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from urllib.parse import quote, unquote

from skillpick.clients.mcp.listing import Item

Lists = Mapping[str, list[Item]]
"""By server."""
_QUALIFIED = "skillpick://"


def prompts_by_name(lists: Lists) -> dict[str, tuple[str, Item]]:
    """With their servers. Namesakes become `server__name`, as tools do."""
    uses = Counter(prompt["name"] for prompts in lists.values() for prompt in prompts)
    named: dict[str, tuple[str, Item]] = {}
    for server, prompts in lists.items():
        for prompt in prompts:
            name = prompt["name"]
            if uses[name] > 1:
                name = f"{server}__{name}"
                while name in uses or name in named:
                    name += "_"
            named[name] = server, prompt
    return named


def qualified(server: str, uri: str) -> str:
    """Only a prefix is added, so that a template still expands as it did."""
    return f"{_QUALIFIED}{quote(server, safe='')}/{uri}"


def unqualified(uri: str) -> tuple[str, str] | None:
    """The server and its own URI."""
    server, _, own = uri.removeprefix(_QUALIFIED).partition("/")
    return (unquote(server), own) if uri.startswith(_QUALIFIED) else None


class Uris:
    def __init__(self, resources: Lists, templates: Lists) -> None:
        self.lists = resources, templates
        self._listed, self._schemes = defaultdict[str, set[str]](set), defaultdict[str, set[str]](set)
        self._stems = {(server, _stem(each["uriTemplate"])) for server in templates for each in templates[server]}
        for server, listed in resources.items():
            for resource in listed:
                self._listed[resource["uri"]].add(server)
                self._schemes[_scheme(resource["uri"])].add(server)
        for server, stem in self._stems:
            self._schemes[_scheme(stem)].add(server)

    def claimants(self, uri: str) -> set[str]:
        """The servers that list it, or else those with a template that it could come from."""
        return self._listed.get(uri) or {server for server, stem in self._stems if uri.startswith(stem)}

    def likely(self, uri: str) -> set[str]:
        """For a URI that nobody claims: the servers that use its scheme, or else all."""
        return self._schemes.get(_scheme(uri)) or set(self.lists[0])

    def shown(self, server: str, uri: str) -> str:
        """As a client must write it to reach this server."""
        return qualified(server, uri) if self.claimants(uri) - {server} or unqualified(uri) else uri

    def shown_template(self, server: str, template: str) -> str:
        own = _stem(template)
        rivals = (stem for other, stem in self._stems if other != server)
        overlaps = any(own.startswith(stem) or stem.startswith(own) for stem in rivals)
        return qualified(server, template) if overlaps or unqualified(template) else template


def _stem(template: str) -> str:
    return template.partition("{")[0]


def _scheme(uri: str) -> str:
    return uri.partition(":")[0]
