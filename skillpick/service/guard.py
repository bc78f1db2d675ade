"""Who gets in. Every path needs a token unless it is listed here, so that a new door is never left open."""

import re
from ipaddress import ip_address

from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from skillpick.service.errors import failure
from skillpick.service.tokens import Caller, Tokens
from skillpick.settings import Service

TOKEN_HEADER = "X-Skillpick-Token"
"""For callers whose Authorization header is meant for someone else."""

_KEY_HEADERS = ("authorization", "x-api-key")
_PROBES = ("/healthz", "/readyz")
_PUBLIC = re.compile(r"/(|docs|openapi\.json|page/[\w.-]+)")
_PORT = re.compile(r":\d+$")


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return False


class Guard:
    """Leaves the Caller in `request.state.caller`, and takes our token out of the headers, lest it be passed on."""

    def __init__(self, app: ASGIApp, settings: Service, tokens: Tokens) -> None:
        self._app, self._tokens = app, tokens
        self._hosts = {_PORT.sub("", host.lower()) for host in settings.allowed_hosts}
        self._any_host = not is_loopback(settings.host) and not self._hosts
        self._hosts |= {"localhost", "127.0.0.1"}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = None if scope["type"] == "lifespan" or scope["path"] in _PROBES else self._refusal(scope)
        await (refusal or self._app)(scope, receive, send)

    def _refusal(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        # A site that points its own name at this machine could otherwise use a visitor's browser to call us.
        if not (self._any_host or (name := _PORT.sub("", host)) in self._hosts or is_loopback(name)):
            return failure(403, "the Host header is not one of this service's. Add it to service.allowed_hosts.")
        if origin is not None and origin.partition("://")[2].lower() != host:
            return failure(403, "the Origin header is another site's. Call the service from your server.")
        if _PUBLIC.fullmatch(scope["path"]):
            return None

        # Anthropic's older clients send their key as x-api-key.
        sent = [headers[TOKEN_HEADER]] if headers.get(TOKEN_HEADER) else [headers.get(key, "") for key in _KEY_HEADERS]
        if not (caller := next(filter(None, map(self._caller, sent)), None)):
            return failure(401, f'a valid token is needed, as "Authorization: Bearer TOKEN" or in {TOKEN_HEADER}.')
        scope["state"]["caller"] = caller
        scope["headers"] = [(key, value) for key, value in scope["headers"] if not self._is_ours(key, value)]
        return None

    def _caller(self, header: str) -> Caller | None:
        return self._tokens.caller(header.rpartition(" ")[2])

    def _is_ours(self, key: bytes, value: bytes) -> bool:
        if key.decode("latin-1") in _KEY_HEADERS:
            return bool(self._tokens and self._caller(value.decode("latin-1")))
        return key == b"x-skillpick-token"
