"""Models behind an OpenAI-compatible API."""

from typing import Annotated

from pydantic import AfterValidator, Field, HttpUrl, ValidationError

from skillpick.settings.section import Section


def _http_url(address: str) -> str:
    try:
        HttpUrl(address)
    except ValidationError:
        raise ValueError('write an address such as "http://localhost:11434/v1"') from None
    return address


class Endpoint(Section):
    """A model behind an OpenAI-compatible API. The key stays in the environment, out of files."""

    model: str
    base_url: Annotated[str, AfterValidator(_http_url)] | None = None
    api_key_env: str | None = None
    timeout: float = Field(default=60, gt=0)


class Embeddings(Endpoint):
    batch_size: int = Field(default=256, ge=1, le=512)


class SecondOpinion(Endpoint):
    timeout: float = Field(default=10, gt=0)
