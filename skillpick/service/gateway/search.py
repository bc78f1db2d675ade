"""A search that heeds the names of servers, which their tools' own texts seldom hold."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from skillpick.index.terms import STOP_WORDS, spaced
from skillpick.router.parameters import Offering
from skillpick.router.route import Route
from skillpick.router.router import Router
from skillpick.service.gateway.tools import MOST_FOUND

# Latin letters apart from other scripts, since Chinese sets no space around a name.
_WORD = re.compile(r"[a-z0-9]+|[^\Wa-z0-9_]")
_AFFIXES = frozenset({"mcp", "server"})
_FILLER = STOP_WORDS | _AFFIXES | {"tool", "tools", "skill", "skills", "list", "show", "available", "all", "use", "s"}
_LONGEST_NAME = 80
_ODDS = 20
"""How much likelier a tool becomes when its server is named. A name such as "time" may also be just a word."""


def search(
    router: Router, request: str, top_k: int | None, only: Sequence[str] | None, servers: Mapping[str, list[str]]
) -> Route:
    """`servers` has the caller's tools, by their server."""
    route = router.route(request, top_k, only=only)
    named, rest = servers_named(request, servers)
    if not (named and route.matches):
        return route
    tools = [name for server in named for name in servers[server]]
    selected = route.matches[:1] if route.decision == "select" else []
    if _FILLER.issuperset(rest):
        top_k = top_k or MOST_FOUND
        theirs = replace(router.route(request, top_k, only=tools), decision="select")
        ranked = [*theirs.matches, *selected]
    else:
        theirs = router.route(request, top_k, only=tools)
        likeliest = max((each.confidence for each in route.matches if each.name in tools), default=0)
        ahead = [each for each in selected if each.confidence > _ODDS * likeliest]
        ranked = [*ahead, *theirs.matches, *route.matches]
    kept = list({each.name: each for each in ranked}.values())[: top_k or Offering.most]
    offered = router.policy.offered(
        [router.catalogue.position(each.name) for each in kept], len(kept), router.policy.allowed(only)
    )
    return replace(theirs if route.decision == "none" else route, matches=kept, offered=offered)


def servers_named(request: str, servers: Mapping[str, object]) -> tuple[list[str], list[str]]:
    """And the request's other words. "google-drive-mcp" is named by "Google Drive" and "googledrive" too."""
    spellings: dict[str, list[str]] = {}
    for server in servers:
        words = _WORD.findall(spaced(server).casefold())
        for spelling in {"".join(words), "".join(word for word in words if word not in _AFFIXES)} - STOP_WORDS:
            spellings.setdefault(spelling, []).append(server)
    starts = {spelling[:length] for spelling in spellings for length in range(1, len(spelling) + 1)}
    words, named, rest, at = _WORD.findall(request.casefold()), dict[str, None](), [], 0
    while at < len(words):
        joined, found, end = "", None, at + 1
        for after, word in enumerate(words[at : at + _LONGEST_NAME], at + 1):
            if (joined := joined + word) not in starts:
                break
            if joined in spellings:
                found, end = spellings[joined], after
        named |= dict.fromkeys(found or ())
        rest += [] if found else [words[at]]
        at = end
    return list(named), rest
