"""The HTTP request for an OpenAPI operation. No argument can choose the host, the path or a configured header."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import Any
from urllib.parse import quote, unquote

from httpx2 import URL, Headers, Request

from skillpick.runtime.result import Failed
from skillpick.runtime.values import shown
from skillpick.skills.code import Operation, Slot

_PLACEHOLDER = re.compile(r"\{([^{}]*)\}")
_PRINTABLE = re.compile(r"[ -~]*")
_STEERING = re.compile(
    r"host|forwarded|x-forwarded-.*|x-(original|rewrite)-ur[il]|x-(http-)?method(-override)?"
    r"|content-length|transfer-encoding|connection|upgrade|proxy-.*",
    re.IGNORECASE,
)


def request_for(
    operation: Operation, arguments: Mapping[str, Any], base: URL, headers: Mapping[str, str], slashes: Collection[str]
) -> Request:
    """`slashes` names the path parameters that may hold one."""
    given = defaultdict[str, list[tuple[Slot, Any]]](list)
    for name, value in arguments.items():
        if (slot := operation.slots.get(name)) and (value is not None or slot.location == "field"):
            given[slot.location].append((slot, value))

    path = _path(operation.path, {slot.name: _joined(value) for slot, value in given["path"]}, slashes)
    url = URL(f"{str(base.copy_with(query=None, fragment=None)).rstrip('/')}/{path.lstrip('/')}")
    query = [pair for slot, value in given["query"] for pair in _pairs(slot, value) if pair[0] not in base.params]
    params = (*base.params.multi_items(), *url.params.multi_items(), *query)

    sent = Headers({"Accept": "application/json, */*;q=0.5", "User-Agent": "skillpick"})
    sent.update({slot.name: _header(slot.name, _joined(value)) for slot, value in given["header"]})
    if cookies := [f"{slot.name}={quote(_joined(value), safe='')}" for slot, value in given["cookie"]]:
        sent["Cookie"] = "; ".join(cookies)
    body = _body(operation, given["body"], given["field"], sent)
    sent.update(headers)
    return Request(operation.method, url, params=params or None, headers=sent, **body)


def _path(template: str, values: dict[str, str], slashes: Collection[str]) -> str:
    def filled(placeholder: re.Match[str]) -> str:
        name = placeholder[1]
        # Servers and the proxies before them decode a path before they route it, some of them more than once.
        decoded = unquote(unquote(unquote(value := values.get(name, ""))))
        parts = re.split(r"[/\\]", decoded)
        if len(parts) > 1 and name not in slashes:
            raise _refused(name, value, "a value without a slash")
        if not decoded.isprintable() or any(not part.split(";")[0].strip(". ") for part in parts):
            raise _refused(name, value, "a printable value that is neither empty nor only dots")
        return quote(value, safe="")

    return _PLACEHOLDER.sub(filled, template.partition("#")[0])


def _header(name: str, value: str) -> str:
    if _STEERING.fullmatch(name):
        message = f'The skill did not run: the header "{name}" could send the request elsewhere.'
        raise Failed("INVALID_ARGUMENTS", message, f'Call it again, and leave "{name}" out.')
    if not _PRINTABLE.fullmatch(value):
        raise _refused(name, value, "one line of ASCII text")
    return value.strip()


def _body(
    operation: Operation, whole: list[tuple[Slot, Any]], fields: list[tuple[Slot, Any]], headers: Headers
) -> dict[str, Any]:
    has_fields = any(slot.location == "field" for slot in operation.slots.values())
    if not (kind := operation.media_type) or not (whole or has_fields):
        return {}
    content = whole[0][1] if whole else {slot.name: value for slot, value in fields}
    if "form" in kind and "json" not in kind and isinstance(content, dict):
        named = fields or [(Slot("field", name), value) for name, value in content.items()]
        pairs = [pair for slot, value in named for pair in _pairs(slot._replace(bracketed=True), value)]
        if kind.startswith("multipart/"):
            return {"files": [(name, (None, value)) for name, value in pairs]}
        content = "&".join(f"{quote(name, safe='')}={quote(value, safe='')}" for name, value in pairs)
    elif "json" in kind or "*" in kind or not isinstance(content, str):
        kind, content = kind if "json" in kind and "*" not in kind else "application/json", json.dumps(content)
    headers["Content-Type"] = kind
    return {"content": content}


def _pairs(slot: Slot, value: Any) -> list[tuple[str, str]]:
    if isinstance(value, dict):
        return [(f"{slot.name}[{key}]" if slot.bracketed else key, _joined(each)) for key, each in value.items()]
    if isinstance(value, list) and not slot.separator:
        return [(slot.name, _joined(each)) for each in value]
    return [] if value is None else [(slot.name, _joined(value, slot.separator or ","))]


def _joined(value: Any, separator: str = ",") -> str:
    if isinstance(value, list):
        return separator.join(map(_joined, value))
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _refused(name: str, value: str, wanted: str) -> Failed:
    message = f'The skill did not run: "{name}" must be {wanted}, not {shown(value)}.'
    return Failed("INVALID_ARGUMENTS", message, f'Call it again, and give "{name}" as {wanted}.')
