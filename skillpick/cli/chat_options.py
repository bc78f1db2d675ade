"""The options that name a chat model."""

from typing import Annotated

from pydantic import ValidationError
from typer import Option

from skillpick.errors import SkillpickError, explain
from skillpick.settings import Endpoint, Settings

ChatModel = Annotated[str | None, Option("--chat-model", metavar="NAME", help="The chat model, in place of [chat]'s.")]
ChatUrl = Annotated[str | None, Option("--chat-url", metavar="URL", help="Its OpenAI-compatible address.")]
ChatKeyEnv = Annotated[
    str | None, Option("--chat-key-env", metavar="VARIABLE", help="The environment variable that holds its key.")
]


def chat_endpoint(settings: Settings, model: str | None, url: str | None, key_env: str | None) -> Endpoint:
    """[chat] from the settings, under what was typed."""
    fields = settings.chat.model_dump() if settings.chat else {}
    if url and url != fields.get("base_url"):
        # The file's key and extra fields were meant for the file's address.
        fields |= {"base_url": url, "api_key_env": None, "extra_body": {}}
    fields |= {name: value for name, value in (("model", model), ("api_key_env", key_env)) if value}
    if "model" not in fields:
        raise SkillpickError("name a chat model: pass --chat-model, or set model under [chat] in skillpick.toml.")
    try:
        return Endpoint(**fields)
    except ValidationError as error:
        raise SkillpickError(f"--chat-url: {explain(error)}") from None
