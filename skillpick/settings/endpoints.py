"""Models behind an OpenAI-compatible API."""

from typing import Annotated

from pydantic import AfterValidator, Field, HttpUrl, JsonValue, ValidationError

from skillpick.settings.section import Section


def _http_url(address: str) -> str:
    try:
        HttpUrl(address)
    except ValidationError:
        raise ValueError('write an address such as "http://localhost:11434/v1"') from None
    return address


def _only_further_fields(body: dict[str, JsonValue]) -> dict[str, JsonValue]:
    if taken := body.keys() & {"model", "messages", "tools", "input", "stream"}:
        raise ValueError(f'skillpick sets "{min(taken)}" itself. Leave it out')
    return body


class Endpoint(Section):
    """A model behind an OpenAI-compatible API. The key stays in the environment, out of files."""

    model: str
    base_url: Annotated[str, AfterValidator(_http_url)] | None = None
    api_key_env: str | None = None
    timeout: float = Field(default=60, gt=0)
    extra_body: Annotated[dict[str, JsonValue], AfterValidator(_only_further_fields)] = {}


class Embeddings(Endpoint):
    batch_size: int = Field(default=100, ge=1, le=512)  # 100 is the most that Gemini takes.


class SecondOpinion(Endpoint):
    timeout: float = Field(default=10, gt=0)
