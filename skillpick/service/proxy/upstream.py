"""The one address that requests go on to."""

import logging
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Self
from urllib.parse import unquote_plus
from urllib.request import getproxies, proxy_bypass

import aiohttp
from fastapi import HTTPException
from starlette.requests import Request
from yarl import URL

from skillpick.errors import SkillpickError
from skillpick.service.guard import is_loopback
from skillpick.service.tokens import Tokens
from skillpick.settings import Proxy, Settings

log = logging.getLogger("skillpick")

OF_ONE_CONNECTION = {
    "connection",
    "keep-alive",
    "proxy-authorization",
    "te",
    "trailer",
    "transfer-encoding",
    "upgrade",
}
_NOT_SENT = OF_ONE_CONNECTION | {"host", "content-length", "accept-encoding", "expect", "cookie", "origin"}
_OF_THE_CALLERS_ACCOUNT = {
    "authorization",
    "api-key",
    "x-api-key",
    "openai-organization",
    "openai-project",
    "anthropic-workspace-id",
}
_SECONDS_TO_CONNECT = 10
# Shorter than servers keep a connection, so that none is closed just as we send on it.
_KEEP_ALIVE = 4


class Upstream:
    def __init__(self, settings: Proxy, tokens: Tokens) -> None:
        url = _checked(settings.upstream or "")
        self.address = str(url.with_query(None)).rstrip("/") + ("" if url.path.strip("/") else "/v1")
        self._query, self._tokens = url.raw_query_string, tokens
        self._via = None if proxy_bypass(url.host or "") else getproxies().get(url.scheme)
        self._key = settings.api_key_env and os.environ.get(settings.api_key_env, "").strip()
        if settings.api_key_env and not self._key:
            raise SkillpickError("proxy.api_key_env names a variable that is not set. Put the upstream's key in it.")

    @classmethod
    def configured(cls, settings: Settings, tokens: Tokens) -> Self | None:
        if settings.proxy.upstream is None:
            if settings.proxy.shadow:
                raise SkillpickError("shadow mode is for the proxy. Name the model's API with --upstream URL.")
            return None
        # vLLM's default port is ours too. Were it not up yet, each request would come back to us without end.
        url = _checked(settings.proxy.upstream)
        if is_loopback(url.host or "") and url.port == settings.service.port:
            raise SkillpickError(f"the upstream is on port {url.port}, and so is this service. Choose another --port.")
        return cls(settings.proxy, tokens)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        # An answer may take as long as the caller will wait: when it leaves, the call is cancelled.
        async with aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=_KEEP_ALIVE),
            timeout=aiohttp.ClientTimeout(connect=_SECONDS_TO_CONNECT),
            cookie_jar=aiohttp.DummyCookieJar(),
            proxy=self._via,
        ) as self._session:
            yield

    async def ask(self, request: Request, body: bytes, attempt: int = 0) -> aiohttp.ClientResponse:
        """Sends the request on with this body. `attempt` counts the calls that were made for it before."""
        if ".." in request.scope["path"]:
            raise HTTPException(404, "there is no such path.")
        path = request.scope["raw_path"].decode("latin-1").removeprefix("/v1")
        # Under the same key, the upstream would repeat its first answer.
        headers = [
            (key, f"{value}-{attempt}" if attempt and key == "idempotency-key" else value)
            for key, value in self._headers(request)
        ]
        return await self._call(request, request.method, path, headers, body)

    async def get(self, request: Request, path: str) -> aiohttp.ClientResponse:
        """Reads something of the caller's that the upstream keeps."""
        return await self._call(request, "GET", path, self._headers(request), b"")

    def broke_off(self) -> HTTPException:
        log.warning(message := f"the upstream {self.address} broke off its answer.")
        return HTTPException(502, message)

    async def _call(
        self, request: Request, method: str, path: str, headers: list[tuple[str, str]], body: bytes
    ) -> aiohttp.ClientResponse:
        query = _merged(self._query, request.scope["query_string"].decode("latin-1"))
        url = URL(f"{self.address}{path}?{query}", encoded=True)
        try:
            answer = await self._session.request(method, url, data=body or None, headers=headers, allow_redirects=False)
        except (aiohttp.ClientError, TimeoutError) as error:
            # Not the error's own message, which may quote the query, where some providers want their key.
            cause = error.os_error if isinstance(error, aiohttp.ClientConnectorError) else error
            message = f"the upstream {self.address} cannot be reached ({type(cause).__name__})."
            log.warning(message)
            raise HTTPException(502, message) from None
        # The client would follow it, and take our token along.
        if answer.status in (301, 302, 303, 307, 308):
            answer.close()
            raise HTTPException(502, f"the upstream {self.address} redirects. Give --upstream its final address.")
        return answer

    def _headers(self, request: Request) -> list[tuple[str, str]]:
        headers = [(key, value) for key, value in request.headers.items() if self._goes_on(key, value)]
        if self._key:
            headers.append(("authorization", f"Bearer {self._key}"))
            # Anthropic's older versions, and servers that imitate them, read the key here.
            if "anthropic-version" in request.headers:
                headers.append(("x-api-key", self._key))
        if request.method == "POST" and "content-type" not in request.headers:
            headers.append(("content-type", "application/json"))
        # A compressed stream arrives in lumps.
        return [*headers, ("accept-encoding", "identity")]

    def _goes_on(self, key: str, value: str) -> bool:
        if key in _NOT_SENT or key.startswith("x-skillpick-") or (self._key and key in _OF_THE_CALLERS_ACCOUNT):
            return False
        # Some clients repeat their key in a second header.
        return not (self._tokens and self._tokens.caller(value.rpartition(" ")[2]))


def _merged(ours: str, theirs: str) -> str:
    """Two queries as they were written. If both have a parameter, as with Azure's api-version, ours alone goes on."""
    taken = {unquote_plus(pair.partition("=")[0]) for pair in ours.split("&")}
    others = (pair for pair in theirs.split("&") if unquote_plus(pair.partition("=")[0]) not in taken)
    return "&".join(filter(None, (ours, *others)))


def _checked(address: str) -> URL:
    try:
        url = URL(address).with_fragment(None)
    except ValueError:
        url = URL()
    if url.scheme not in ("http", "https") or not url.host:
        raise SkillpickError("the upstream should be a base URL, such as https://api.openai.com/v1.")
    if url.user or url.password:
        raise SkillpickError("the upstream's URL holds a secret. Name its variable in proxy.api_key_env instead.")
    return url
