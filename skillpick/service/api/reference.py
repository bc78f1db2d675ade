"""What the OpenAPI document needs beyond what FastAPI finds: tokens, roles, examples and the proxy's paths."""

import re
from collections.abc import Iterator
from copy import deepcopy
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from skillpick.service.bodies import LARGEST_BODY
from skillpick.service.guard import TOKEN_HEADER
from skillpick.service.proxy import endpoints as proxy

Json = dict[str, Any]

EXAMPLES = Path(__file__).with_name("examples.yaml")
_JSON = "application/json"
_INTRODUCTION = f"""\
Send your token as `Authorization: Bearer TOKEN`. If that header is meant for a model's provider, use \
`{TOKEN_HEADER}: TOKEN`. A service that has no tokens listens only on its own machine, and there anyone may route and \
edit.

A token has one role. Every token may route, read skills and send feedback. Only `admin` may change the catalogue, \
and only `run` may run skills and tasks. The service takes a token for each from `SKILLPICK_TOKEN`, \
`SKILLPICK_ADMIN_TOKEN` and `SKILLPICK_RUN_TOKEN`, and more from `[service.tokens]` in its settings.

An error is `{{"error": {{"code", "message", "type", "param"}}}}`, and its message names the field or the limit at \
fault. MCP clients connect at `/mcp`, with the same tokens. The proxy's paths are listed if the service has an \
upstream. Long lists are cut short in the examples."""
_SCHEMES = {
    "bearer": {"type": "http", "scheme": "bearer", "description": "The token, as `Authorization: Bearer TOKEN`."},
    "header": {"type": "apiKey", "in": "header", "name": TOKEN_HEADER, "description": "The token alone."},
}
_PROXY_HEADERS = {
    "X-Skillpick-Outcome": "What became of the tools, such as `trimmed` or `whole`.",
    "X-Skillpick-Offered": "The names of the tools that were offered at first, percent-encoded, with commas between.",
    "X-Skillpick-Tools": "How many tools went on and how many were sent, such as `5/117`.",
    "X-Skillpick-Tokens-Saved": "How many tokens of definitions were saved.",
    "X-Skillpick-Searches": "How many searches were answered before the first byte, if any.",
}
_ADD_CATALOGUE = {
    "name": "X-Skillpick-Add-Catalogue",
    "in": "header",
    "description": "Offers the catalogue's skills beside the request's own tools.",
    "schema": {"type": "boolean", "default": False},
}


def completed(found: Json, *, with_proxy: bool) -> Json:
    document = deepcopy(found)
    document["info"]["description"] = _INTRODUCTION
    document["components"]["securitySchemes"] = _SCHEMES
    for path, method, operation in _proxy_operations(document) if with_proxy else ():
        document["paths"].setdefault(path, {})[method] = operation
    if with_proxy:  # Its route is the first, but its place is with the proxy's paths.
        document["paths"]["/v1/proxy"] = document["paths"].pop("/v1/proxy")
    for schema in document["components"]["schemas"].values():
        for name, field in schema.get("properties", {}).items():
            _state_default(field, is_required=name in schema.get("required", ()))
    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            _state_role(operation)
            _add_example(operation, examples().get(f"{method.upper()} {path}", {}))
            for parameter in operation.get("parameters", ()):
                _state_default(parameter["schema"], is_required=parameter.get("required", False))
            if body := operation.get("requestBody"):
                body.setdefault("description", f"JSON of up to {LARGEST_BODY:,} bytes.")
    return document


@cache
def examples() -> dict[str, Json]:
    """By method and path: the `parameters` and `body` of a request, and its `answer`."""
    return dict(yaml.safe_load(EXAMPLES.read_text("utf-8")))


def _state_role(operation: Json) -> None:
    """The guard asks every call for a token before FastAPI sees it, so FastAPI knows only of those that need a role."""
    if security := operation.get("security", [{"bearer": []}]):
        roles = security[0]["bearer"]
        operation |= {"security": [{scheme: roles} for scheme in _SCHEMES], "x-role": next(iter(roles), "any")}
    else:
        operation["x-role"] = "none"


def _state_default(schema: Json, *, is_required: bool) -> None:
    """FastAPI leaves out a default of null."""
    if not is_required:
        schema.setdefault("default", None)


def _add_example(operation: Json, example: Json) -> None:
    for parameter in operation.get("parameters", ()):
        if parameter["name"] in example.get("parameters", ()):
            parameter["example"] = example["parameters"][parameter["name"]]
    success = operation["responses"][min(operation["responses"])]
    for key, part in {"body": operation.get("requestBody"), "answer": success}.items():
        if key in example:
            next(iter(part["content"].values()))["example"] = example[key]


def _proxy_operations(document: Json) -> Iterator[tuple[str, str, Json]]:
    """The proxy reads its bodies itself, and their fields are the provider's."""
    unauthorized = document["paths"]["/v1/status"]["get"]["responses"]["401"]
    for path, methods in (dict.fromkeys(proxy.TRIMMED, ("POST",)) | proxy.PASSED_ON).items():
        for method in methods:
            operation = _proxied(path := path.replace(":path", ""), method)
            operation["responses"]["401"] = unauthorized
            yield path, method.lower(), operation


def _proxied(path: str, method: str) -> Json:
    def theirs(description: str) -> Json:
        return {"description": description, "content": {_JSON: {"schema": {"type": "object"}}}}

    in_path = {"in": "path", "required": True, "schema": {"type": "string"}}
    operation: Json = {
        "tags": ["proxy"],
        "operationId": re.sub(r"\W+", "_", f"proxy {method.lower()} {path}").strip("_"),
        "summary": "Pass a call on to the provider as it is",
        "description": f"Send the provider's key as usual, and this service's token in `{TOKEN_HEADER}`.",
        "parameters": [
            {"name": name, "description": "The rest of the provider's path.", **in_path}
            for name in re.findall(r"\{(\w+)\}", path)
        ],
        "responses": {
            "200": theirs("The provider's answer, or its stream of events."),
            "default": theirs("The provider's error, or 502 if it cannot be reached."),
        },
    }
    if method == "POST":
        operation["requestBody"] = theirs(f"The provider's own fields, in up to {proxy.LARGEST_BODY:,} bytes.")
    if path in proxy.TRIMMED:
        operation["summary"] = "Pass a call on to the provider, with only the tools that it needs"
        operation["parameters"].append(deepcopy(_ADD_CATALOGUE))
        operation["responses"]["200"]["headers"] = {
            name: {"description": meaning, "schema": {"type": "string"}} for name, meaning in _PROXY_HEADERS.items()
        }
    return operation
