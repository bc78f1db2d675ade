"""A server's lists: its tools, prompts, resources and templates."""

import json
import logging
from collections.abc import Awaitable, Callable, Iterator
from enum import Enum
from itertools import chain
from typing import Any

from mcp import Client
from mcp.types.methods import validate_server_result
from mcp.types.version import HANDSHAKE_PROTOCOL_VERSIONS
from pydantic import ValidationError

from skillpick.errors import SkillpickError

log = logging.getLogger("skillpick")

Item = dict[str, Any]
Tool = Item
MOST_ITEMS = 100_000
_MOST_PAGES = 10_000
_LONGEST_NAME, _LONGEST_DESCRIPTION, _LARGEST_ITEM, DEEPEST_ITEM = 1000, 32_000, 1_000_000, 100


class Kind(Enum):
    """A list's method, its field in the result, the field that identifies an item, and the capability behind it."""

    TOOL = "tools/list", "tools", "name", "tools"
    PROMPT = "prompts/list", "prompts", "name", "prompts"
    RESOURCE = "resources/list", "resources", "uri", "resources"
    TEMPLATE = "resources/templates/list", "resourceTemplates", "uriTemplate", "resources"

    def __init__(self, method: str, field: str, key: str, capability: str) -> None:
        self.method, self.field, self.key, self.capability = method, field, key, capability


KINDS = {kind.method: kind for kind in Kind}


async def whole_list(client: Client, server: str, kind: Kind) -> list[Item]:
    """Every page, or an error: half a list would look as if items had been removed."""
    if not getattr(client.server_capabilities, kind.capability):
        return []
    page_of: Callable[..., Awaitable[Any]] = {
        Kind.TOOL: client.list_tools,
        Kind.PROMPT: client.list_prompts,
        Kind.RESOURCE: client.list_resources,
        Kind.TEMPLATE: client.list_resource_templates,
    }[kind]
    items: dict[str, Item] = {}
    cursor, seen = None, set[str]()
    while len(items) <= MOST_ITEMS and len(seen) < _MOST_PAGES:
        page = await page_of(cursor=cursor)
        for item in page.model_dump(mode="json", by_alias=True, exclude_none=True)[kind.field]:
            items.setdefault(item[kind.key], item)
        if (cursor := page.next_cursor) in seen:
            log.warning('The MCP server "%s" repeats a page of its %s. The list ends there.', server, kind.field)
        if cursor is None or cursor in seen:
            return list(items.values())
        seen.add(cursor)
    raise SkillpickError(f"it lists more than the limit of {MOST_ITEMS:,} {kind.field} or {_MOST_PAGES:,} pages.")


def sound_page(kind: Kind, version: str, page: Item, warn: Callable[[str], None]) -> Item:
    """The SDK refuses a whole page for one odd item. Here that item is mended, or else left out."""
    if not isinstance(items := page.get(kind.field), list):
        return page

    def fault(some: list[Any]) -> str | None:
        try:
            validate_server_result(kind.method, version, page | {kind.field: some})
        except ValidationError as error:
            first = error.errors()[0]
            return f'"{".".join(map(str, first["loc"][2:])):.100}": {first["msg"]}'
        return None

    def without(some: list[Any], why_not: Callable[[Any], str | None]) -> Iterator[Any]:
        for item in some:
            if why := why_not(item):
                name = item.get(kind.key, item) if isinstance(item, dict) else item
                warn(f'the {kind.name.lower()} "{name!s:.100}" is left out, because of its {why}.')
            else:
                yield item

    if kind is Kind.TOOL:
        items = [_mended(tool, version, warn) if isinstance(tool, dict) else tool for tool in items]
    items = list(without(items, _excess))
    if fault(items) and not fault([]):
        items = list(without(items, lambda item: fault([item])))
    return page | {kind.field: items}


def _excess(item: Any) -> str | None:
    if isinstance(item, dict) and len(str(item.get("name"))) > _LONGEST_NAME:
        return f"name of more than {_LONGEST_NAME:,} characters"
    level = [item]
    for _ in range(DEEPEST_ITEM):
        nested = (each.values() if isinstance(each, dict) else each for each in level if isinstance(each, dict | list))
        if not (level := list(chain.from_iterable(nested))):
            is_large = len(json.dumps(item, ensure_ascii=False)) > _LARGEST_ITEM
            return f"size of more than {_LARGEST_ITEM:,} characters" if is_large else None
    return f"nesting of more than {DEEPEST_ITEM} levels"


def _mended(tool: Item, version: str, warn: Callable[[str], None]) -> Item:
    """Arguments are always an object, so saying so changes nothing. And a tool works without an output schema."""
    name, output = f"{tool.get('name')!s:.100}", tool.get("outputSchema")
    for key in ("title", "description"):
        if isinstance(text := tool.get(key), str) and len(text) > _LONGEST_DESCRIPTION:
            warn(f'the tool "{name}" has a "{key}" of {len(text):,} characters. It is cut to {_LONGEST_DESCRIPTION:,}.')
            tool = tool | {key: text[:_LONGEST_DESCRIPTION]}
    if isinstance(schema := tool.get("inputSchema") or {}, dict) and "type" not in schema:
        warn(f'the tool "{name}" has no "inputSchema" with a "type". It is taken to be "object".')
        tool = tool | {"inputSchema": {"type": "object"} | schema}
    if version in HANDSHAKE_PROTOCOL_VERSIONS and isinstance(output, dict) and output.get("type") != "object":
        warn(f'the tool "{name}" has an "outputSchema" whose "type" is not "object". It is ignored.')
        tool = tool | {"outputSchema": None}
    return tool
