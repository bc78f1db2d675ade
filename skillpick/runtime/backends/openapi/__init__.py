"""Calling the operations of an OpenAPI description."""

from base64 import b64encode
from contextlib import closing, suppress
from time import monotonic
from typing import Any
from urllib.request import getproxies, proxy_bypass

import httpx2

from skillpick.runtime.backends.openapi.requests import request_for
from skillpick.runtime.result import Failed, Failure, Success, invalid_output, timed_out
from skillpick.runtime.secrets import interpolated
from skillpick.schema.values import MAX_BYTES, TOO_LARGE, parsed
from skillpick.settings import Api
from skillpick.skills.code import Operation

_SUGGESTIONS = {
    401: "Tell the user that the API refuses its credentials.",
    403: "Tell the user that this is not permitted.",
    404: "Check the identifiers in the arguments.",
    429: "Wait, and call it again.",
}


class ApiClient:
    """Calls one API on a bare transport, which follows no redirect, keeps no cookie and logs no URL."""

    def __init__(self, api: Api) -> None:
        self._slashes = api.slashes
        self._headers = {name: interpolated(value) for name, value in api.headers.items()}
        base = httpx2.URL()
        with suppress(httpx2.InvalidURL):
            base = httpx2.URL(interpolated(api.base_url))
        if base.scheme not in ("http", "https") or not base.host or base.userinfo:
            message = f'The "base_url" for {api.file.name} must be an http or https URL, with no password in it.'
            raise Failed("NOT_RUNNABLE", message, 'Fix it, and put credentials in "headers".')
        self._base = base
        proxy = None if proxy_bypass(base.host) else getproxies().get(base.scheme)
        self._transport = httpx2.HTTPTransport(proxy=proxy)

    def call(self, operation: Operation, seconds: float, arguments: dict[str, Any]) -> Success | Failure:
        request = request_for(operation, arguments, self._base, self._headers, self._slashes)
        request.extensions["timeout"] = httpx2.Timeout(seconds).as_dict()
        deadline, body = monotonic() + seconds, bytearray()
        try:
            with closing(self._transport.handle_request(request)) as response:
                for part in response.iter_bytes():
                    body += part
                    if len(body) > MAX_BYTES:
                        raise invalid_output(f"it is {TOO_LARGE}")
                    if monotonic() > deadline:
                        raise timed_out(seconds)
        except (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.PoolTimeout, httpx2.ProxyError):
            message = f"The API at {self._base.host} cannot be reached."
            raise Failed("UNREACHABLE", message, "Try again later.") from None
        except httpx2.TimeoutException:
            raise timed_out(seconds) from None
        except httpx2.HTTPError as error:
            raise Failed("CRASHED", f"The exchange with the API broke off ({type(error).__name__}).") from None
        return _result(response, bytes(body))

    def close(self) -> None:
        self._transport.close()


def _result(response: httpx2.Response, body: bytes) -> Success | Failure:
    status, encoding = response.status_code, response.encoding or "utf-8"
    if not response.is_success:
        said = " ".join(body.decode(encoding, errors="replace").split())
        message = f"The API answered {status}: {said}" if said else f"The API answered {status}."
        return Failure(code=f"HTTP_{status}", message=message, suggestion=_SUGGESTIONS.get(status, ""))
    kind = response.headers.get("Content-Type", "application/json")
    with suppress(ValueError):
        return Success(data=parsed(body) if "json" in kind and body else body.decode(encoding) or None)
    return Success(data={"content_type": kind, "base64": b64encode(body).decode()})
