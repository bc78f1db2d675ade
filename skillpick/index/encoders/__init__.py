"""Encoders, and which one a model's name means.

The hook loads a model while the settings are imported, so they are imported here only for an endpoint.
"""

from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from skillpick.index.cache import cache_dir
from skillpick.index.encoders.base import Encoder
from skillpick.index.encoders.convert import Unconvertible, converted
from skillpick.index.encoders.fast import FastEncoder
from skillpick.index.encoders.hub import ModelFiles
from skillpick.index.encoders.torch import TorchEncoder

if TYPE_CHECKING:
    from skillpick.settings import Embeddings

# Pinned, so that a router's revision can name their weights without downloading them.
ENGLISH = ModelFiles("sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41")
MULTILINGUAL = ModelFiles(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
)
GRANITE = ModelFiles("ibm-granite/granite-embedding-107m-multilingual", "d6cffd338414d6a1c1f5decfad5fec62eebc90d5")
"""No default, but the smaller and faster multilingual model that the manual suggests."""
_PINNED = {name: each for each in (ENGLISH, MULTILINGUAL, GRANITE) for name in (each.name, each.name.split("/")[1])}


class LocalModel(NamedTuple):
    name: str
    """A hub model or a folder."""
    torch: bool


def parse_model(model: "str | Embeddings") -> "LocalModel | Embeddings":
    """What a `model` setting means: `openai:NAME` is an endpoint, and `torch:NAME` must run on torch."""
    if not isinstance(model, str):
        return model
    if model.startswith("openai:"):
        from skillpick.settings import Embeddings

        return Embeddings(model=model.removeprefix("openai:"))
    return LocalModel(model.removeprefix("torch:"), torch=model.startswith("torch:"))


def load_encoder(model: "str | Embeddings") -> Encoder:
    """The model's encoder. A local model runs on onnxruntime if it can be converted."""
    if not isinstance(parsed := parse_model(model), LocalModel):
        from skillpick.index.encoders.remote import RemoteEncoder

        return RemoteEncoder(parsed)
    if not parsed.torch:
        with suppress(Unconvertible):
            return fast_encoder(model_files(parsed.name))
    return TorchEncoder(model_files(parsed.name))


def model_files(name: str) -> ModelFiles:
    return _PINNED.get(name) or ModelFiles(name)


def fast_encoder(files: ModelFiles) -> FastEncoder:
    """Routers share it, so that a second catalogue costs neither the time nor the memory of a model."""
    return _shared(files, files.key, cache_dir())


@lru_cache(maxsize=3)
def _shared(files: ModelFiles, *_: object) -> FastEncoder:
    return FastEncoder(converted(files))
