"""The openai client for an endpoint, and its failures in our words."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl, urlsplit

from skillpick.errors import SkillpickError
from skillpick.settings import Endpoint

if TYPE_CHECKING:
    from openai import APIStatusError, OpenAI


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
    def client(self) -> "OpenAI":
        from openai import OpenAI

        class ThirdParty(OpenAI):
            """Sends nothing of OPENAI_CUSTOM_HEADERS, OPENAI_ORG_ID and OPENAI_PROJECT_ID."""

            @property
            def default_headers(self) -> dict[str, Any]:
                content = dict.fromkeys(("Accept", "Content-Type"), "application/json")
                return content | {"User-Agent": self.user_agent} | self.auth_headers

        is_openai = not self.endpoint.base_url or f".{self._url.hostname}".endswith(".api.openai.com")
        return (OpenAI if is_openai else ThirdParty)(
            # The client would append its path after the query.
            base_url=self._url._replace(query="", fragment="").geturl(),
            default_query=dict(parse_qsl(self._url.query, keep_blank_values=True)),
            api_key=self._key or "none",
            timeout=self.endpoint.timeout,
            max_retries=self._retries,
        )

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Turns whatever a call raises into an EndpointError."""
        import openai

        try:
            yield
        except openai.APITimeoutError:
            raise self.too_slow() from None
        except openai.APIConnectionError:
            raise self.failure("cannot be reached") from None
        except openai.APIStatusError as error:
            raise self._refusal(error) from None
        except (openai.OpenAIError, AttributeError, LookupError, RecursionError, TypeError, ValueError):
            raise self.failure("answered in a shape that is not OpenAI's") from None

    def _refusal(self, error: "APIStatusError") -> EndpointError:
        said = str(error.body.get("message", error.body) if isinstance(error.body, dict) else error.body)
        for secret in filter(None, (self._key, self._url.query, self._url.password)):
            said = said.replace(secret, "***")
        advice = ". Set reasoning_effort in this model's extra_body" if "reasoning_effort" in said else ""
        refusal = self.failure(f"answered {error.status_code}: {said[:300].rstrip('.')}{advice}")
        refusal.status = error.status_code
        return refusal

    def too_slow(self) -> EndpointError:
        return self.failure(f"did not answer within {self.endpoint.timeout:g} s")

    def failure(self, what: str) -> EndpointError:
        return EndpointError(f'the model "{self.endpoint.model}" at {self.address} {what}.')
