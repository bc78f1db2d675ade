"""The HTTP request for an OpenAPI operation. No argument can choose the host, the path or a configured header."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from typing import Any
from urllib.parse import unquote

from httpx2 import URL, Headers, Request

from skillpick.runtime.backends.openapi.styles import Escape, as_text, bad_argument, expanded, pairs, percent_encoded
from skillpick.runtime.result import BadArguments, Failed
from skillpick.skills.code import FORM, MULTIPART, Body, Operation, Slot, is_json

Given = list[tuple[Slot, Any]]

_JSON, _TEXT = "application/json", "text/plain"
_LOCATIONS = ("path", "query", "header", "cookie", "body", "field")
_PLACEHOLDER = re.compile(r"\{([^{}]*)\}")
_PRINTABLE = re.compile(r"[ -~]*")
_ROUTING_HEADER = re.compile(
    r"host|forwarded|x-forwarded-.*|x-(original|rewrite)-ur[il]|x-(http-)?method(-override)?"
    r"|content-length|transfer-encoding|connection|upgrade|proxy-.*",
    re.IGNORECASE,
)


def request_for(
    operation: Operation, arguments: Mapping[str, Any], base: URL, headers: Mapping[str, str], slashes: Collection[str]
) -> Request:
    """The request for a call. `slashes` names the path parameters that may hold a slash."""
    given = defaultdict[str, Given](list)
    for name, value in arguments.items():
        if (slot := operation.slots.get(name)) and (value is not None or slot.location in ("field", "body")):
            if slot.location not in _LOCATIONS:
                raise _unsupported(f'"{name}" in "{slot.location}"')
            given[slot.location].append((slot, value))

    path = _path(operation.path, given["path"], slashes)
    url = URL(f"{str(base.copy_with(query=None, fragment=None)).rstrip('/')}/{path.lstrip('/')}")
    # Joined here, since a library would escape the commas between items like those inside one.
    query = "&".join(
        filter(None, [base.query.decode(), url.query.decode(), *_name_value_pairs(given["query"], base.params)])
    )

    sent = Headers({"Accept": "application/json, */*;q=0.5", "User-Agent": "skillpick"})
    sent.update({slot.name: _header(slot.name, expanded(slot, value, str)) for slot, value in given["header"]})
    body = _body(operation.body, given["body"], given["field"], sent) if operation.body else {}
    sent.update(headers)
    configured = {each.partition("=")[0].strip() for each in sent.get("Cookie", "").split(";")}
    if cookies := _name_value_pairs(given["cookie"], configured):
        sent["Cookie"] = "; ".join([*sent.get_list("Cookie"), *cookies])
    return Request(operation.method, url.copy_with(query=query.encode() or None), headers=sent, **body)


def _path(template: str, given: Given, slashes: Collection[str]) -> str:
    values = {slot.name: (slot, value) for slot, value in given}

    def filled(placeholder: re.Match[str]) -> str:
        name = placeholder[1]
        slot, value = values.get(name, (Slot("path", name), ""))
        text = unquote(expanded(slot._replace(style="simple"), value))
        # Servers and the proxies before them decode a path before they route it, some of them more than once.
        decoded = unquote(unquote(unquote(text)))
        parts = re.split(r"[/\\]", decoded)
        if len(parts) > 1 and name not in slashes:
            raise bad_argument(name, text, "a value without a slash")
        if not decoded.isprintable() or any(not part.split(";")[0].strip(". ") for part in parts):
            raise bad_argument(name, text, "a printable value that is neither empty nor only dots")
        return expanded(slot, value)

    return _PLACEHOLDER.sub(filled, template.partition("#")[0])


def _name_value_pairs(given: Given, configured: Collection[str]) -> list[str]:
    """Each parameter as name=value, less those that the settings give."""
    found = (pair for slot, value in given for pair in pairs(slot, value))
    return [f"{name}={value}" for name, value in found if value is not None and unquote(name) not in configured]


def _header(name: str, value: str) -> str:
    if _ROUTING_HEADER.fullmatch(name):
        problem = f'the header "{name}" could send the request elsewhere.'
        raise BadArguments(problem, f'Call it again, and leave "{name}" out.')
    if not _PRINTABLE.fullmatch(value):
        raise bad_argument(name, value, "one line of ASCII text")
    return value.strip()


def _body(body: Body, whole: Given, fields: Given, headers: Headers) -> dict[str, Any]:
    content, kind = whole[0][1] if whole else {slot.name: value for slot, value in fields}, body.media_type
    if "*" in kind:
        kind = _TEXT if kind.startswith("text/") else "application/octet-stream" if _is_binary(kind) else _JSON
    if not (whole or fields or body.required) or (content is None and not is_json(kind)):
        return {}

    if is_json(kind):
        content = json.dumps(content)
    elif kind.lower().startswith(MULTIPART) and isinstance(content, dict):
        return {"files": [(name, (None, value, part)) for name, value, part in _form(body, content, str)]}
    elif kind.lower().startswith(FORM) and isinstance(content, dict):
        content = "&".join(f"{name}={value}" for name, value, _ in _form(body, content, percent_encoded))
    elif re.search("ndjson|jsonl|json-lines", kind) and not isinstance(content, str):
        content = "".join(f"{json.dumps(each)}\n" for each in (content if isinstance(content, list) else [content]))
    elif isinstance(content, dict | list):
        raise _unsupported(f"a list or an object as {kind}")
    headers["Content-Type"] = kind
    return {"content": as_text(content)}


def _is_binary(media_range: str) -> bool:
    return not media_range.startswith(("*/", "application/"))


def _form(body: Body, fields: dict[str, Any], escape: Escape) -> Iterator[tuple[str, str, str | None]]:
    """Each field's name, value and media type. A form has no null, so that is sent as an empty value."""
    for field, value in fields.items():
        encoding = body.encodings.get(field)
        # Without a style, each item of a list is a field of its own, and an object is JSON.
        repeats = isinstance(value, list) and (not encoding or encoding.media_type)
        for item in value if repeats else [value]:
            slot = encoding or Slot("field", field, media_type=_JSON if isinstance(item, dict | list) else None)
            kind = None if "*" in (slot.media_type or "") else slot.media_type
            if isinstance(item, dict | list) and kind and not is_json(kind):
                raise _unsupported(f'"{field}" as {kind}')
            yield from ((name, each or "", kind) for name, each in pairs(slot, item, escape))


def _unsupported(what: str) -> Failed:
    return Failed("NOT_RUNNABLE", f"skillpick cannot send {what}.", "Give this skill a handler of your own.")
