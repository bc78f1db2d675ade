"""A BERT model's layers as an ONNX graph with 8-bit weights, written without torch."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from skillpick.index.arrays import Floats
from skillpick.index.encoders import onnx
from skillpick.index.encoders.session import open_session
from skillpick.index.encoders.tokenizer import Tokenizer

_FUSED = "com.microsoft"
_OPSETS = {"": 18, _FUSED: 1}
_OUTLIER = 5
_SMOOTHING = 0.6
_SAMPLE_TEXTS = (
    "the old bridge was painted green last spring",
    "How do whales sleep?",
    "quarterly interest is added to the principal",
    "My knee hurts when I climb stairs, and it is 3 pm. What should I do?",
    "compile driver_v2.c with debug symbols (-g)",
    "a sonnet",
    "这家饭馆周末几点关门？",
    "¿Dónde queda la estación?",
)


def quantized(rows: Floats, *, in_pairs: bool = False) -> tuple[NDArray[np.int8], Floats]:
    """Each row in 8 bits, and the scale that restores it. With `in_pairs`, the sum of two neighbours fits as well.

    Without VNNI, x86 multiplies two neighbouring weights by inputs of up to 255 and adds them in 16 bits (vpmaddubsw),
    which overflows if the two sum to more than 128. Weights of 7 bits avoid that too, but double the error.
    """
    peaks = np.maximum(rows.max(axis=1), -rows.min(axis=1))
    if in_pairs:
        peaks = np.maximum(peaks, np.abs(rows[:, :-1:2] + rows[:, 1::2]).max(axis=1))
    scales = np.maximum(peaks, 1e-12) / 127
    # In blocks, since a table of words can take 400 MB.
    blocks = zip(np.array_split(rows, 16), np.array_split(scales[:, None], 16), strict=True)
    return np.concatenate([np.round(block / scale).astype(np.int8) for block, scale in blocks]), scales


def bert_graph(config: Mapping[str, Any], weights: Mapping[str, Floats], tokenizer: Tokenizer) -> bytes:
    """From token ids (1, token) to states (2, token, width): the last layer, and the sum of those before it."""
    graph = _Graph(config, weights, _peaks(_Graph(config, weights, peaks={}), tokenizer))
    return graph.serialized([graph.output])


def _peaks(draft: "_Graph", tokenizer: Tokenizer) -> dict[str, Floats]:
    session = open_session(draft.serialized(draft.inputs.values()), threads=1)
    runs = [session.run(None, {"ids": tokenizer.with_special_tokens(tokenizer.ids(text))}) for text in _SAMPLE_TEXTS]
    peaks = (np.abs(np.concatenate(values, axis=1)).max(axis=(0, 1)) for values in zip(*runs, strict=True))
    return dict(zip(draft.inputs, peaks, strict=True))


class _Graph:
    def __init__(self, config: Mapping[str, Any], weights: Mapping[str, Floats], peaks: Mapping[str, Floats]) -> None:
        """`peaks` has, for a linear layer, the largest value seen in each channel of its input."""
        self._weights, self._peaks, self._epsilon = weights, peaks, config["layer_norm_eps"]
        self._nodes: list[bytes] = []
        self._constants: list[bytes] = []
        self.inputs: dict[str, str] = {}
        states = [self._embeddings()]
        for layer in range(config["num_hidden_layers"]):
            states.append(self._layer(states[-1], f"encoder.layer.{layer}", config["num_attention_heads"]))
        self.output = self._add("Concat", states[-1], self._add("Sum", *states[:-1]), axis=0)

    def serialized(self, outputs: Iterable[str]) -> bytes:
        return onnx.model(self._nodes, self._constants, onnx.value("ids", "int64", [1, "tokens"]), outputs, _OPSETS)

    def _embeddings(self) -> str:
        table, scales = quantized(self._weights["embeddings.word_embeddings.weight"])
        words = self._add("Cast", self._add("Gather", table, "ids"), to=onnx.DATA_TYPES["float32"])
        words = self._add("Mul", words, self._add("Gather", scales[:, None], "ids"))
        positions = self._weights["embeddings.position_embeddings.weight"]
        positions = positions + self._weights["embeddings.token_type_embeddings.weight"][0]
        used = self._add("Slice", positions[None], np.array([0]), self._add("Shape", "ids", start=1), np.array([1]))
        return self._normalized(words, used, "embeddings")

    def _layer(self, state: str, name: str, heads: int) -> str:
        merged = self._linear(state, *(f"{name}.attention.self.{part}" for part in ("query", "key", "value")))
        parts = [f"{merged}.{part}" for part in range(3)]
        self._nodes.append(onnx.node("Split", [merged], parts, axis=2, num_outputs=3))
        attended = self._add("MultiHeadAttention", *parts, domain=_FUSED, num_heads=heads)
        attended = self._linear(attended, f"{name}.attention.output.dense")
        state = self._normalized(attended, state, f"{name}.attention.output")
        wide = self._add("Gelu", self._linear(state, f"{name}.intermediate.dense"), domain=_FUSED)
        return self._normalized(self._linear(wide, f"{name}.output.dense"), state, f"{name}.output")

    def _add(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        output = f"value{len(self._nodes)}"
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        self._nodes.append(onnx.node(operator, names, [output], **attributes))
        return output

    def _linear(self, state: str, *names: str) -> str:
        matrix = np.concatenate([self._weights[f"{name}.weight"] for name in names])
        bias = np.concatenate([self._weights[f"{name}.bias"] for name in names])
        self.inputs[names[0]] = state
        if (peaks := self._peaks.get(names[0])) is not None and peaks.max() > _OUTLIER * np.median(peaks):
            # A few channels run 30 times higher than the rest, and would leave those 3 of the 8 bits. Moving that
            # scale into the weights (SmoothQuant) costs one multiplication and removes most of the rounding error.
            heights = np.maximum(peaks / np.median(peaks), 1) ** _SMOOTHING
            state, matrix = self._add("Mul", state, 1 / heights), matrix * heights
        rounded, scales = quantized(matrix, in_pairs=True)
        return self._add("DynamicQuantizeMatMul", state, rounded.T, scales, "", bias, domain=_FUSED)

    def _normalized(self, state: str, skip: str, name: str) -> str:
        gain, bias = (self._weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        # Not the fused SkipLayerNormalization, which in onnxruntime 1.32 takes a quarter of the whole model's time.
        return self._add("LayerNormalization", self._add("Add", state, skip), gain, bias, epsilon=self._epsilon)

    def _constant(self, array: NDArray[Any]) -> str:
        self._constants.append(onnx.tensor(name := f"constant{len(self._constants)}", array))
        return name
