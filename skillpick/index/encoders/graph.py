"""A BERT model's layers as an ONNX graph with 8-bit weights, written without torch."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

from skillpick.index.arrays import Floats

_FUSED = "com.microsoft"


def quantized(rows: Floats) -> tuple[NDArray[np.int8], Floats]:
    """Each row in 8 bits, and the scale that restores it."""
    scales = np.maximum(np.abs(rows).max(axis=1), 1e-12) / 127
    return np.round(rows / scales[:, None]).astype(np.int8), scales


def bert_graph(config: Mapping[str, Any], weights: Mapping[str, Floats]) -> bytes:
    """From token ids (1, token) to states (2, token, width): the last layer, and the sum of those before it."""
    graph = _Graph(weights, config["layer_norm_eps"])
    states = [graph.embeddings()]
    for layer in range(config["num_hidden_layers"]):
        states.append(graph.layer(states[-1], f"encoder.layer.{layer}", config["num_attention_heads"]))
    return graph.serialized(graph.add("Concat", states[-1], graph.add("Sum", *states[:-1]), axis=0))


class _Graph:
    def __init__(self, weights: Mapping[str, Floats], epsilon: float) -> None:
        self._weights = weights
        self._epsilon = epsilon
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def embeddings(self) -> str:
        table, scales = quantized(self._weights["embeddings.word_embeddings.weight"])
        words = self.add("Cast", self.add("Gather", table, "ids"), to=TensorProto.FLOAT)
        words = self.add("Mul", words, self.add("Gather", scales[:, None], "ids"))
        places = self._weights["embeddings.position_embeddings.weight"]
        places = places + self._weights["embeddings.token_type_embeddings.weight"][0]
        used = self.add("Slice", places[None], np.array([0]), self.add("Shape", "ids", start=1), np.array([1]))
        return self._normalized(words, used, "embeddings")

    def layer(self, state: str, name: str, heads: int) -> str:
        merged = self._linear(state, *(f"{name}.attention.self.{part}" for part in ("query", "key", "value")))
        parts = [f"{merged}.{part}" for part in range(3)]
        self._nodes.append(helper.make_node("Split", [merged], parts, axis=2, num_outputs=3))
        attended = self.add("MultiHeadAttention", *parts, domain=_FUSED, num_heads=heads)
        attended = self._linear(attended, f"{name}.attention.output.dense")
        state = self._normalized(attended, state, f"{name}.attention.output")
        wide = self.add("Gelu", self._linear(state, f"{name}.intermediate.dense"), domain=_FUSED)
        return self._normalized(self._linear(wide, f"{name}.output.dense"), state, f"{name}.output")

    def add(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        output = f"value{len(self._nodes)}"
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        self._nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def serialized(self, output: str) -> bytes:
        ids = helper.make_tensor_value_info("ids", TensorProto.INT64, [1, "tokens"])
        states = helper.make_tensor_value_info(output, TensorProto.FLOAT, None)
        graph = helper.make_graph(self._nodes, "bert", [ids], [states], self._constants)
        opsets = [helper.make_opsetid("", 18), helper.make_opsetid(_FUSED, 1)]
        serialized: bytes = helper.make_model(graph, opset_imports=opsets, ir_version=9).SerializeToString()
        return serialized

    def _linear(self, state: str, *names: str) -> str:
        matrix, scales = quantized(np.concatenate([self._weights[f"{name}.weight"] for name in names]))
        bias = np.concatenate([self._weights[f"{name}.bias"] for name in names])
        return self.add("DynamicQuantizeMatMul", state, matrix.T, scales, "", bias, domain=_FUSED)

    def _normalized(self, state: str, skip: str, name: str) -> str:
        gain, bias = (self._weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return self.add("SkipLayerNormalization", state, skip, gain, bias, domain=_FUSED, epsilon=self._epsilon)

    def _constant(self, array: NDArray[Any]) -> str:
        self._constants.append(numpy_helper.from_array(array, name := f"constant{len(self._constants)}"))
        return name
