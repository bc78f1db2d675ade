"""Calls to an OpenAI-compatible endpoint, with retries, and its failures in our words."""

import os
import random
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from email.utils import parsedate_to_datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from skillpick.errors import SkillpickError
from skillpick.settings import Endpoint

if TYPE_CHECKING:
    from httpx2 import Client, Response

_TRANSIENT = (408, 409, 429, *range(500, 600))
_LONGEST_PAUSE = 120
"""Seconds. An endpoint that asks for more is not tried again."""


class EndpointError(SkillpickError):
    """An endpoint failed, or its answer cannot be used."""

    status: int | None = None
    """The HTTP status, if the endpoint refused the call."""


class Connection:
    def __init__(self, endpoint: Endpoint, *, retries: int = 2) -> None:
        self.endpoint = endpoint
        self._retries = retries
        self._url = urlsplit(endpoint.base_url or os.environ.get("OPENAI_BASE_URL") or "https://api.openai.com/v1")
        # OpenAI's key never goes to another address that a settings file names, unless the file asks for it.
        variable = endpoint.api_key_env or (None if endpoint.base_url else "OPENAI_API_KEY")
        self._key = os.environ.get(variable, "").strip() if variable else ""
        if variable and not self._key and (endpoint.api_key_env or "OPENAI_BASE_URL" not in os.environ):
            raise SkillpickError(f'the model "{endpoint.model}" needs an API key. Set {variable}.')

    @property
    def address(self) -> str:
        """The URL without any secret that it holds."""
        return f"{self._url.scheme}://{self._url.netloc.rpartition('@')[2]}{self._url.path.rstrip('/')}"

    @property
    def identity(self) -> tuple[object, ...]:
        """All that decides the model's answers, for a cache to hash."""
        return self.address, self.endpoint.model, *filter(None, (self._url.query, self.endpoint.extra_body))

    @cached_property
    def client(self) -> "Client":
        import httpx2

        headers = httpx2.Headers({"Accept": "application/json", "Authorization": f"Bearer {self._key or 'none'}"})
        if not self.endpoint.base_url or f".{self._url.hostname}".endswith(".api.openai.com"):
            headers.update(_openai_headers())
        return httpx2.Client(headers=headers, timeout=self.endpoint.timeout, follow_redirects=True)

    def post(self, path: str, **fields: object) -> Any:
        """The JSON that the endpoint answers. Call it and read the answer under `reporting`."""
        url = self._url._replace(path=self._url.path.rstrip("/") + path).geturl()
        response = self._send(url, {"model": self.endpoint.model, **fields, **self.endpoint.extra_body})
        if not response.is_success:
            raise self._refusal(response)
        return response.json()

    def _send(self, url: str, body: object) -> "Response":
        import httpx2

        for attempt in range(self._retries):
            pause = 0.5 * 2**attempt * random.uniform(0.75, 1)
            with suppress(httpx2.RequestError):
                response = self.client.post(url, json=body)
                pause = _retry_after(response) or pause
                if response.status_code not in _TRANSIENT or pause > _LONGEST_PAUSE:
                    return response
            time.sleep(pause)
        return self.client.post(url, json=body)

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Turns whatever a call raises into an EndpointError."""
        import httpx2

        try:
            yield
        except httpx2.TimeoutException:
            raise self.too_slow() from None
        except (httpx2.RequestError, httpx2.InvalidURL):
            raise self.failure("cannot be reached") from None
        except (AttributeError, LookupError, RecursionError, TypeError, ValueError):
            raise self.failure("answered in a shape that is not OpenAI's") from None

    def _refusal(self, response: "Response") -> EndpointError:
        body: Any = response.text.strip()
        with suppress(AttributeError, ValueError):
            body = response.json()
            body = body.get("error", body)
            body = body.get("message", body)
        said = str(body)
        for secret in filter(None, (self._key, self._url.query, self._url.password)):
            said = said.replace(secret, "***")
        advice = ". Set reasoning_effort in this model's extra_body" if "reasoning_effort" in said else ""
        refusal = self.failure(f"answered {response.status_code}: {said[:300].rstrip('.')}{advice}")
        refusal.status = response.status_code
        return refusal

    def too_slow(self) -> EndpointError:
        return self.failure(f"did not answer within {self.endpoint.timeout:g} s")

    def failure(self, what: str) -> EndpointError:
        return EndpointError(f'the model "{self.endpoint.model}" at {self.address} {what}.')


def _openai_headers() -> dict[str, str]:
    """Those that the openai package takes from the environment."""
    ids = {"openai-organization": os.getenv("OPENAI_ORG_ID"), "openai-project": os.getenv("OPENAI_PROJECT_ID")}
    lines = (line.partition(":") for line in os.getenv("OPENAI_CUSTOM_HEADERS", "").splitlines())
    custom = {name.strip().lower(): value.strip() for name, colon, value in lines if colon}
    return {name: value for name, value in ids.items() if value} | custom


def _retry_after(response: "Response") -> float:
    """The seconds that the endpoint asks us to wait, or 0."""
    with suppress(KeyError, ValueError):
        return max(0, float(response.headers["retry-after-ms"]) / 1000)
    with suppress(KeyError, ValueError):
        return max(0, float(response.headers["retry-after"]))
    with suppress(KeyError, OverflowError, ValueError):
        return max(0, parsedate_to_datetime(response.headers["retry-after"]).timestamp() - time.time())
    return 0
