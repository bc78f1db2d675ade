"""The few ONNX messages that our graphs need, serialised here since the onnx package takes 18 MB.

The numbers are the field numbers in https://github.com/onnx/onnx/blob/main/onnx/onnx.proto.
"""

import struct
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from numpy.typing import NDArray

DATA_TYPES = {"float32": 1, "int8": 3, "int64": 7}
_ATTRIBUTES = {float: (2, 1), int: (3, 2), str: (4, 3)}
"""For each type, the field that holds it and its AttributeType."""
_IR_VERSION = 9


def model(
    nodes: Iterable[bytes], constants: Iterable[bytes], given: bytes, outputs: Iterable[str], opsets: Mapping[str, int]
) -> bytes:
    """A ModelProto with one input, and outputs of floats."""
    graph = _field(1, *nodes), _field(2, "skillpick"), _field(5, *constants), _field(11, given)
    imports = (_field(1, domain) + _field(2, version) for domain, version in opsets.items())
    results = _field(12, *(value(output, "float32") for output in outputs))
    return b"".join((_field(1, _IR_VERSION), _field(7, b"".join((*graph, results))), _field(8, *imports)))


def node(
    operator: str, inputs: Iterable[str], outputs: Iterable[str], domain: str = "", **attributes: float | str
) -> bytes:
    """A NodeProto."""
    settings = _field(5, *(_attribute(name, setting) for name, setting in attributes.items()))
    return _field(1, *inputs) + _field(2, *outputs) + _field(4, operator) + settings + _field(7, domain)


def tensor(name: str, array: NDArray[Any]) -> bytes:
    """A TensorProto."""
    data_type = DATA_TYPES[array.dtype.name]
    return _field(1, *array.shape) + _field(2, data_type) + _field(8, name) + _field(9, array.tobytes())


def value(name: str, dtype: str, shape: Sequence[int | str] = ()) -> bytes:
    """A ValueInfoProto. A size that varies is given as a name, and a shape that is left out is unknown."""
    sizes = [_field(2 if isinstance(size, str) else 1, size) for size in shape]
    tensor_type = _field(1, DATA_TYPES[dtype]) + (_field(2, _field(1, *sizes)) if sizes else b"")
    return _field(1, name) + _field(2, _field(1, tensor_type))


def _attribute(name: str, setting: float | str) -> bytes:
    field, kind = _ATTRIBUTES[type(setting)]
    return _field(1, name) + _field(field, setting) + _field(20, kind)


def _field(number: int, *values: int | float | str | bytes) -> bytes:
    """Protobuf's wire format: each value follows the field's number and its own wire type."""
    parts: list[bytes] = []
    for each in values:
        if isinstance(each, int):
            parts += _varint(number << 3), _varint(each)
        elif isinstance(each, float):
            parts += _varint(number << 3 | 5), struct.pack("<f", each)
        else:
            content = each.encode() if isinstance(each, str) else each
            parts += _varint(number << 3 | 2), _varint(len(content)), content
    return b"".join(parts)


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)
