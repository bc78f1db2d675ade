"""Converting a sentence-transformers model, once, for the fast path."""

import hashlib
import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from skillpick.errors import SkillpickError
from skillpick.index.arrays import Floats
from skillpick.index.cache import cached, fingerprint
from skillpick.index.encoders.hub import ModelFiles
from skillpick.index.encoders.prefixes import Prefixes, model_prefixes
from skillpick.index.encoders.tokenizer import Tokenizer

_VERSION = 5
"""Raise it when a change here, in the graph or in the fast encoder changes the vectors."""
_POSITIONS = "embeddings.position_embeddings.weight"
_FLOATS = {"F16": "<f2", "F32": "<f4", "F64": "<f8"}


@dataclass(frozen=True)
class Model:
    graph: bytes
    tokenizer: bytes
    max_tokens: int
    pools_first_token: bool
    prefixes: Prefixes
    fingerprint: str


class Unconvertible(Exception):
    """The model is not a BERT or RoBERTa in safetensors, pooled by the mean or the first token."""


def converted(files: ModelFiles) -> Model:
    return cached(Model, fingerprint(files.key, _VERSION, Model.__annotations__), lambda: _convert(files))


def _convert(files: ModelFiles) -> Model:
    from safetensors import SafetensorError

    from skillpick.index.encoders.graph import bert_graph

    try:
        config = _json(files.find("config.json"))
        if not config:
            raise SkillpickError(f'"{files.name}" is not a model: it has no config.json.')
        if not _is_bert(config) or (pooling := _pooling(files)) not in ({"mean"}, {"cls"}):
            raise Unconvertible
        tokenizer_file, weights_file = files.find("tokenizer.json"), files.find("model.safetensors")
        if not (tokenizer_file and weights_file):
            raise Unconvertible
        weights = _weights(weights_file)
        if config["model_type"] != "bert":  # RoBERTa counts positions from after its padding token.
            weights[_POSITIONS] = weights[_POSITIONS][config["pad_token_id"] + 1 :]
        tokenizer = tokenizer_file.read_bytes()
        json.loads(tokenizer)  # The tokenizers library would complain with a bare Exception.
        graph = bert_graph(config, weights, Tokenizer(tokenizer.decode()))
        max_tokens = _json(files.find("sentence_bert_config.json")).get("max_seq_length")
        # No pinned model has prompts, so none needs a further download.
        declared = {} if files.commit else _json(files.find("config_sentence_transformers.json"))
        prefixes = model_prefixes(files.name, declared.get("prompts", {}), declared.get("default_prompt_name"))
    except (KeyError, TypeError):
        raise Unconvertible from None
    except (OSError, ValueError, SafetensorError) as error:
        raise SkillpickError(f'the model "{files.name}" is damaged ({error}). Download it again.') from None
    max_tokens = min(max_tokens or 512, len(weights[_POSITIONS]))
    with weights_file.open("rb") as stream:
        digest = hashlib.file_digest(stream, "sha256").digest()
    identity = fingerprint(digest, tokenizer, max_tokens, _VERSION, *pooling - {"mean"})
    return Model(graph, tokenizer, max_tokens, pooling == {"cls"}, prefixes, identity)


def _is_bert(config: dict[str, Any]) -> bool:
    layers = config.get("hidden_act"), config.get("position_embedding_type", "absolute")
    return config.get("model_type") in ("bert", "roberta", "xlm-roberta") and layers == ("gelu", "absolute")


def _pooling(files: ModelFiles) -> set[str]:
    """All that happens to the last layer besides normalising: the modes of pooling, and any further modules."""
    modules = {module["type"].rpartition(".")[2] for module in _json(files.find("modules.json"))}
    pooling = _json(files.find("1_Pooling/config.json"))
    if not pooling.get("include_prompt", True):
        raise Unconvertible
    modes = {re.sub("^pooling_mode_|_tokens?$", "", key) for key, on in pooling.items() if on is True and "mode" in key}
    return (modes or {pooling.get("pooling_mode", "mean")}) | (modules - {"Transformer", "Pooling", "Normalize"})


def _weights(file: Path) -> dict[str, Floats]:
    from safetensors import deserialize

    weights = {}
    for name, tensor in deserialize(file.read_bytes()):  # type: ignore[no-untyped-call]
        if tensor["dtype"] == "BF16":  # numpy lacks bfloat16, which is the upper half of a float32.
            values = np.left_shift(np.frombuffer(tensor["data"], "<u2"), 16, dtype=np.uint32).view(np.float32)
            weights[name] = values.reshape(tensor["shape"])
        elif dtype := _FLOATS.get(tensor["dtype"]):
            weights[name] = np.frombuffer(tensor["data"], dtype).astype(np.float32, copy=False).reshape(tensor["shape"])
    return weights


def _json(file: Path | None) -> Any:
    return json.loads(file.read_bytes()) if file else {}
