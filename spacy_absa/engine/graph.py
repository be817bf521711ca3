"""Writing an ONNX graph as Python expressions.

The few messages of onnx.proto that this takes are encoded here, because importing the `onnx`
package takes several times as long as loading the ready model.
"""

import struct
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy

Weights = dict[str, numpy.ndarray]

_RUNTIME_DOMAIN = "com.microsoft"
_RUNTIME_OPERATORS = {"BiasGelu", "FusedMatMul", "MatMulIntegerToFloat"}
_OPSETS = {"": 20, _RUNTIME_DOMAIN: 1}
_IR_VERSION = 9
_TYPES = {"float32": 1, "uint8": 2, "int8": 3, "int32": 6, "int64": 7}
# Larger constants are handed over beside the graph, in which they would be copied several times.
_MOST_INLINE = 1024


@dataclass(frozen=True)
class Value:
    graph: "Graph"
    name: str

    def __add__(self, other: Any) -> "Value":
        return self.graph.Add(self, other)

    def __sub__(self, other: Any) -> "Value":
        return self.graph.Sub(self, other)

    def __mul__(self, other: Any) -> "Value":
        return self.graph.Mul(self, other)

    def __truediv__(self, other: Any) -> "Value":
        return self.graph.Div(self, other)

    def __matmul__(self, other: Any) -> "Value":
        return self.graph.MatMul(self, other)

    def __lt__(self, other: Any) -> "Value":
        return self.graph.Less(self, other)

    def __ge__(self, other: Any) -> "Value":
        return self.graph.GreaterOrEqual(self, other)

    def __and__(self, other: Any) -> "Value":
        return self.graph.And(self, other)

    def take(self, indices: Any, axis: int = 0) -> "Value":
        return self.graph.Gather(self, indices, axis=axis)

    def reshape(self, *shape: int) -> "Value":
        """A size of 0 keeps that axis as it is."""
        return self.graph.Reshape(self, shape)

    def unsqueeze(self, *axes: int) -> "Value":
        return self.graph.Unsqueeze(self, axes)

    def to(self, dtype: str) -> "Value":
        return self.graph.Cast(self, to=_TYPES[dtype])

    def size(self, axis: int) -> "Value":
        return self.graph.Shape(self).take(axis)

    def positions(self, axis: int) -> "Value":
        return self.graph.Range(0, self.size(axis), 1)


class Graph:
    """`graph.Softmax(x, axis=1)` adds that operator. Inputs that are no `Value` are constants."""

    def __init__(self) -> None:
        self.large: Weights = {}
        self._fields = [_message({2: "graph"})]

    def __getattr__(self, operator: str) -> Callable[..., Value]:
        return partial(self._apply, operator)

    def input(self, dtype: str, rank: int) -> Value:
        name, tensor = self._name("input"), {1: _TYPES[dtype], 2: {1: [{}] * rank}}
        self._fields.append(_message({11: {1: name, 2: {1: tensor}}}))
        return Value(self, name)

    def returning(self, *outputs: Value) -> "Graph":
        self._fields.append(_message({12: [{1: output.name} for output in outputs]}))
        return self

    def to_bytes(self) -> bytes:
        opsets = [{1: domain, 2: version} for domain, version in _OPSETS.items()]
        return _message({1: _IR_VERSION, 7: b"".join(self._fields), 8: opsets})

    def _name(self, kind: str) -> str:
        return f"{kind}{len(self._fields)}"

    def _apply(self, operator: str, *inputs: Any, **attributes: float | str | list[int]) -> Value:
        names = [it.name if isinstance(it, Value) else self._constant(it) for it in inputs]
        output = self._name(operator)
        domain = _RUNTIME_DOMAIN if operator in _RUNTIME_OPERATORS else ""
        settings = [_attribute(*each) for each in attributes.items()]
        self._fields.append(
            _message({1: {1: names, 2: output, 4: operator, 5: settings, 7: domain}})
        )
        return Value(self, output)

    def _constant(self, values: Any) -> str:
        name, array = self._name("constant"), numpy.asarray(values, order="C")
        array = array.astype("float32") if array.dtype == float else array
        tensor: dict[int, Any] = {1: [*array.shape], 2: _TYPES[array.dtype.name], 8: name}
        if array.size <= _MOST_INLINE:
            tensor[9] = array.tobytes()
        else:
            self.large[name] = array
            tensor |= {13: {1: "location", 2: name}, 14: 1}
        self._fields.append(_message({5: tensor}))
        return name


def _attribute(name: str, value: Any) -> dict[int, Any]:
    field, kind = {float: (2, 1), int: (3, 2), str: (4, 3), list: (8, 7)}[type(value)]
    return {1: name, field: value, 20: kind}


def _message(fields: dict[int, Any]) -> bytes:
    """Protocol Buffers' encoding of values by field number. A list is a repeated field."""
    return b"".join(
        _field(number, value)
        for number, values in fields.items()
        for value in (values if isinstance(values, list) else [values])
    )


def _field(number: int, value: Any) -> bytes:
    if isinstance(value, int):
        return _varint(number << 3) + _varint(value % 2**64)
    if isinstance(value, float):
        return _varint(number << 3 | 5) + struct.pack("<f", value)
    content = _message(value) if isinstance(value, dict) else value
    content = content.encode() if isinstance(content, str) else content
    return _varint(number << 3 | 2) + _varint(len(content)) + content


def _varint(value: int) -> bytes:
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + _varint(value >> 7)
