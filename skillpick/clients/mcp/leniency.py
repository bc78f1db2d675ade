"""Reading messages that are JSON, but that the SDK's parser refuses."""

import json
from contextlib import suppress
from typing import Any

from mcp.types import JSONRPCMessage, jsonrpc_message_adapter
from pydantic import ValidationError

from skillpick.clients.mcp.listing import DEEPEST_ITEM

_strictly = jsonrpc_message_adapter.validate_json


def read_leniently() -> None:
    """Half an emoji or a very deep schema would cost a whole list. The SDK's transports have no setting for it."""
    vars(jsonrpc_message_adapter)["validate_json"] = _leniently


def _leniently(text: str | bytes, **options: Any) -> JSONRPCMessage:
    try:
        return _strictly(text, **options)
    except ValidationError:
        with suppress(ValueError, RecursionError):
            match message := json.loads(text):
                case {"result": {"tools": list(tools)}}:  # Such a tool stays deep enough to be left out by name.
                    tools[:] = [_pruned(tool, DEEPEST_ITEM) for tool in tools]
            return _strictly(json.dumps(message, ensure_ascii=False).encode(errors="replace"), **options)
        raise


def _pruned(value: object, levels: int) -> object:
    if isinstance(value, dict):
        return {key: _pruned(each, levels - 1) for key, each in value.items() if levels}
    return [_pruned(each, levels - 1) for each in value if levels] if isinstance(value, list) else value
