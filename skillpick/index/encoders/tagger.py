"""A sequence tagger: a small BiLSTM over an encoder's token states, which says what part each token plays.

scripts/tagger fits one for each default model.
"""

from collections.abc import Iterable, Mapping
from enum import IntEnum
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np

from skillpick.index.arrays import Floats
from skillpick.index.cache import fingerprint
from skillpick.index.encoders import onnx
from skillpick.index.encoders.session import open_session


class Role(IntEnum):
    ASKED = 0
    ASIDE = 1
    """A greeting, thanks, a signature, or a pointer such as "see below"."""
    MENTIONED = 2
    """An action that is ruled out, postponed or done, the content of a reminder or a message, or a pasted log."""
    QUESTIONED = 3
    """A question about an action, which does not ask for it."""


class Tagger:
    def __init__(self, weights: Mapping[str, Floats]) -> None:
        self.fingerprint = fingerprint([crc32(array.tobytes()) for array in weights.values()])
        self._weights = weights

    def roles(self, states: Floats, starts: Iterable[int]) -> Floats:
        """An array (token, role) of probabilities, from the encoder's states and the tokens that start a clause."""
        probabilities: Floats = self._session.run(None, {"features": features(states, starts)})[0]
        return probabilities

    @cached_property
    def _session(self) -> Any:
        return open_session(_graph(self._weights), threads=1)


class Taggers(NamedTuple):
    requests: Tagger
    skills: Tagger
    """Tags the title of a skill that changes something as asked, and that of one that answers as questioned."""
    asides: Tagger
    """Tags a pointer such as "see below" as asked, and all else as an aside."""


@cache
def shipped_taggers(model: str) -> Taggers | None:
    files = [tagger_file(model, kind) for kind in Taggers._fields]
    return Taggers(*(Tagger(dict(np.load(file))) for file in files)) if files[0].is_file() else None


def tagger_file(model: str, kind: str) -> Path:
    return Path(__file__).with_name("taggers") / f"{model.rpartition('/')[2]}.{kind}.npz"


def features(states: Floats, starts: Iterable[int]) -> Floats:
    """The tokenizer drops line breaks, so a last column tells where the clauses start."""
    starting = np.zeros((states.shape[1], 1), np.float32)
    starting[[*starts]] = 1
    return np.concatenate([*states, starting], axis=1)


def _graph(weights: Mapping[str, Floats]) -> bytes:
    nodes = [
        onnx.node("Gemm", ["features", "narrowing", "narrowing_bias"], ["narrow"]),
        onnx.node("Relu", ["narrow"], ["active"]),
        onnx.node("Unsqueeze", ["active", "second"], ["sequence"]),
        onnx.node(
            "LSTM",
            ["sequence", "lstm_input", "lstm_state", "lstm_bias"],
            ["both_ways"],
            direction="bidirectional",
            hidden_size=weights["lstm_state"].shape[-1],
        ),
        onnx.node("Flatten", ["both_ways"], ["in_context"]),
        onnx.node("Gemm", ["in_context", "output", "output_bias"], ["logits"]),
        onnx.node("Softmax", ["logits"], ["roles"]),
    ]
    constants = [onnx.tensor(name, array.astype(np.float32)) for name, array in weights.items()]
    given = onnx.value("features", "float32", ["tokens", len(weights["narrowing"])])
    return onnx.model(nodes, [*constants, onnx.tensor("second", np.array([1]))], given, ["roles"], {"": 18})
