"""Converting a sentence-transformers model, once, for the fast path."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from skillpick.errors import SkillpickError
from skillpick.index.arrays import Bytes
from skillpick.index.cache import cached, fingerprint
from skillpick.index.encoders.hub import ModelFiles
from skillpick.index.encoders.tokenizer import Tokenizer

_VERSION = 3
"""Raise it when a change here, in the graph or in the fast encoder changes the vectors."""


@dataclass(frozen=True)
class Model:
    graph: Bytes
    tokenizer: Bytes
    overflow_probe: Bytes
    max_tokens: int
    fingerprint: str


class Unconvertible(Exception):
    """The model is not a BERT with mean pooling, in safetensors."""


def converted(files: ModelFiles) -> Model:
    return cached(Model, fingerprint(files.key, _VERSION), lambda: _convert(files))


def _convert(files: ModelFiles) -> Model:
    from safetensors import SafetensorError
    from safetensors.numpy import load_file

    from skillpick.index.encoders.graph import bert_graph, overflow_probe

    try:
        config = _json(files.find("config.json"))
        if not config:
            raise SkillpickError(f'"{files.name}" is not a model: it has no config.json.')
        if not (_is_bert(config) and _pools_by_mean(files)):
            raise Unconvertible
        tokenizer_file, weights_file = files.find("tokenizer.json"), files.find("model.safetensors")
        if not (tokenizer_file and weights_file):
            raise Unconvertible
        weights = {name: array.astype(np.float32, copy=False) for name, array in load_file(weights_file).items()}
        tokenizer = tokenizer_file.read_bytes()
        json.loads(tokenizer)  # The tokenizers library would complain with a bare Exception.
        graph = bert_graph(config, weights, Tokenizer(tokenizer.decode()))
        max_tokens = _json(files.find("sentence_bert_config.json")).get("max_seq_length")
    except (KeyError, TypeError):
        raise Unconvertible from None
    except (OSError, ValueError, SafetensorError) as error:
        raise SkillpickError(f'the model "{files.name}" is damaged ({error}). Download it again.') from None
    max_tokens = min(max_tokens or 512, config["max_position_embeddings"])
    with weights_file.open("rb") as stream:
        identity = fingerprint(hashlib.file_digest(stream, "sha256").digest(), tokenizer, max_tokens, _VERSION)
    arrays = [np.frombuffer(content, np.uint8) for content in (graph, tokenizer, overflow_probe())]
    return Model(arrays[0], arrays[1], arrays[2], max_tokens, identity)


def _is_bert(config: dict[str, Any]) -> bool:
    kind = config.get("model_type"), config.get("hidden_act"), config.get("position_embedding_type", "absolute")
    return kind == ("bert", "gelu", "absolute")


def _pools_by_mean(files: ModelFiles) -> bool:
    modules = {module["type"].rpartition(".")[2] for module in _json(files.find("modules.json"))}
    pooling = _json(files.find("1_Pooling/config.json"))
    modes = {mode.removeprefix("pooling_mode_") for mode, on in pooling.items() if on is True and "mode" in mode}
    by_mean = modes <= {"mean_tokens"} and pooling.get("pooling_mode", "mean") == "mean"
    return by_mean and modules <= {"Transformer", "Pooling", "Normalize"}


def _json(file: Path | None) -> Any:
    return json.loads(file.read_bytes()) if file else {}
