"""The openai client for an endpoint, and its failures in our words."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from skillpick.errors import SkillpickError
from skillpick.settings import Endpoint

if TYPE_CHECKING:
    from openai import OpenAI


class EndpointError(SkillpickError):
    """An endpoint failed, or its answer cannot be used."""


class Connection:
    def __init__(self, endpoint: Endpoint, *, retries: int = 2) -> None:
        self.endpoint = endpoint
        self._retries = retries
        self._base_url = endpoint.base_url or os.environ.get("OPENAI_BASE_URL") or "https://api.openai.com/v1"
        # OpenAI's key never goes to another address that a settings file names, unless the file asks for it.
        variable = endpoint.api_key_env or (None if endpoint.base_url else "OPENAI_API_KEY")
        self._key = os.environ.get(variable, "").strip() if variable else ""
        if variable and not self._key and (endpoint.api_key_env or "OPENAI_BASE_URL" not in os.environ):
            raise SkillpickError(f'the model "{endpoint.model}" needs an API key. Set {variable}.')

    @property
    def address(self) -> str:
        """The URL without any secret that it holds."""
        url = urlsplit(self._base_url)
        return f"{url.scheme}://{url.netloc.rpartition('@')[2]}{url.path.rstrip('/')}"

    @cached_property
    def client(self) -> "OpenAI":
        from openai import OpenAI

        key, timeout = self._key or "none", self.endpoint.timeout
        return OpenAI(base_url=self._base_url, api_key=key, timeout=timeout, max_retries=self._retries)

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
            said = error.body.get("message", error.body) if isinstance(error.body, dict) else error.body
            said = str(said).replace(self._key, "***") if self._key else str(said)
            raise self.failure(f"answered {error.status_code}: {said[:200].rstrip('.')}") from None
        except (openai.OpenAIError, AttributeError, LookupError, RecursionError, TypeError, ValueError):
            raise self.failure("answered in a shape that is not OpenAI's") from None

    def too_slow(self) -> EndpointError:
        return self.failure(f"did not answer within {self.endpoint.timeout:g} s")

    def failure(self, what: str) -> EndpointError:
        return EndpointError(f'the model "{self.endpoint.model}" at {self.address} {what}.')
