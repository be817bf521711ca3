"""BERT and RoBERTa, in int8 or float32, with a result that is each sequence's alone.

The pieces of a pass lie end to end, and each is scaled to int8 by itself. Only attention is
padded, to a length that the caller takes from each sequence's own.
"""

from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy
from torch import Tensor

from ..nn.packing import SCALE, pack, to_int8
from ..text.pieces import PieceSequence
from .graph import Graph, Value, Weights
from .running import Session

# For each family, whether its positions are counted from after the padding piece's number.
_SKIPS_POSITIONS = {"bert": False, "roberta": True, "xlm-roberta": True, "camembert": True}
_USUAL = {"hidden_act": "gelu", "position_embedding_type": "absolute", "is_decoder": False}
_HIDDEN = -1e9
_MOST_OUTLIERS, _OUTLIER_SHARE = 4, 0.25
# How many times odder than the usual column an outlier is.
_LEAST_ODDNESS = 3


def is_known(config: dict[str, Any]) -> bool:
    """Whether this Hugging Face config is of a network that `BertEncoder` runs."""
    is_usual = all(config.get(key, value) == value for key, value in _USUAL.items())
    return is_usual and config["model_type"] in _SKIPS_POSITIONS


class BertEncoder:
    def __init__(self, config: dict[str, Any], state: dict[str, Tensor], *, int8: bool) -> None:
        state = pack(state) if int8 else state
        weights = {name.removeprefix("transformer."): it.numpy() for name, it in state.items()}
        self._tables = {name: it for name, it in weights.items() if "_embeddings." in name}
        self._heads = config["num_attention_heads"]
        self._first = config["pad_token_id"] + 1 if _SKIPS_POSITIONS[config["model_type"]] else 0
        self._has_types = config["type_vocab_size"] > 1
        self._session = Session(_Layers(config, weights, int8).graph())

    def __call__(self, sequences: Sequence[PieceSequence], padded: int) -> numpy.ndarray:
        """The wanted pieces' vectors, end to end."""
        pieces, types, wanted = (
            numpy.fromiter(chain(*it), int) for it in zip(*sequences, strict=True)
        )
        lengths = numpy.array([len(sequence.pieces) for sequence in sequences])
        firsts = lengths.cumsum() - lengths
        wanted += firsts.repeat([len(sequence.wanted) for sequence in sequences])
        is_real = numpy.arange(padded) < lengths[:, None]
        owners, positions = is_real.nonzero()
        embedded = self._look_up("word", pieces) + self._look_up(
            "token_type", types * self._has_types
        )
        embedded += self._look_up("position", positions + self._first)
        heads = numpy.arange(self._heads)
        rows = firsts[:, None] + numpy.arange(padded) * is_real
        spread = rows[:, None] * len(heads) + heads[:, None]
        gathered = (owners[:, None] * len(heads) + heads) * padded + positions[:, None]
        mask = numpy.where(is_real, 0, _HIDDEN).astype("float32")[:, None, None]
        return self._session(embedded, spread, gathered, mask, wanted)[0]

    def _look_up(self, table: str, numbers: numpy.ndarray) -> numpy.ndarray:
        name = f"embeddings.{table}_embeddings.weight"
        rows, scales = self._tables[name][numbers], self._tables.get(name + SCALE)
        return rows if scales is None else rows * scales[numbers]


class ExportedGraph:
    """The ONNX file of an earlier `export`. Its passes share a scale, so each has one sequence."""

    def __init__(self, graph: bytes) -> None:
        self._session = Session(graph)

    def __call__(self, sequences: Sequence[PieceSequence], padded: int) -> numpy.ndarray:
        def encode(sequence: PieceSequence) -> numpy.ndarray:
            pieces, types = numpy.array([sequence.pieces]), numpy.array([sequence.types])
            return self._session(pieces, types, numpy.ones_like(pieces))[0][0, [*sequence.wanted]]

        return numpy.concatenate([*map(encode, sequences)])


class _Bytes(NamedTuple):
    """Rows as (uint8 values - zero) * a scale for each row / a share for each column."""

    values: Value
    scales: Value
    zero: numpy.uint8
    shares: numpy.ndarray | None


def _column_shares(weights: Weights) -> numpy.ndarray:
    """A few columns of the states are many times larger than the rest, and would set the scale.

    The normalisations treat them apart, which gives them away. They shrink, and their weights grow.
    """
    norms = numpy.stack([weights[name] for name in sorted(weights) if ".LayerNorm." in name])
    oddness = numpy.abs(norms - numpy.median(norms, axis=1, keepdims=True)).mean(0)
    shares = numpy.ones_like(oddness)
    oddest = oddness.argsort()[-_MOST_OUTLIERS:]
    shares[oddest[oddness[oddest] > _LEAST_ODDNESS * numpy.median(oddness)]] = _OUTLIER_SHARE
    return shares


class _Layers:
    def __init__(self, config: dict[str, Any], weights: Weights, int8: bool) -> None:
        self._config, self._weights, self._int8 = config, weights, int8
        self._graph = Graph()

    def graph(self) -> Graph:
        """`spread` and `gathered` move each head's share of a piece to its padded row and back."""
        g, config = self._graph, self._config
        states, spread, gathered = g.input("float32", 2), g.input("int64", 3), g.input("int64", 2)
        mask, wanted = g.input("float32", 4), g.input("int64", 1)
        width, count = config["hidden_size"], config["num_hidden_layers"]
        head_width = width // config["num_attention_heads"]
        shares = _column_shares(self._weights)
        states = self._normalize(states, "embeddings.LayerNorm")
        for number in range(count):
            layer, rows = f"encoder.layer.{number}", self._narrow(states, shares)
            queries, keys, values = (
                self._linear(rows, f"{layer}.attention.self.{name}", has_bias=name != "key")
                .reshape(-1, head_width)
                .take(spread)
                # The keys' bias would add the same to all that a softmax compares.
                for name in ("query", "key", "value")
            )
            scores = g.FusedMatMul(queries, keys, transB=1, alpha=head_width**-0.5)
            heard = (g.Softmax(scores + mask) @ values).reshape(-1, head_width)
            if number == count - 1:
                states, gathered = states.take(wanted), gathered.take(wanted)
            heard = heard.take(gathered).reshape(-1, width)
            states = self._add(states, self._narrow(heard), f"{layer}.attention.output")
            name = f"{layer}.intermediate.dense"
            inner = self._linear(self._narrow(states, shares), name, has_bias=False)
            inner = g.BiasGelu(inner, self._weights[f"{name}.bias"])
            states = self._add(states, self._narrow(inner, after_gelu=True), f"{layer}.output")
        return g.returning(states)

    def _narrow(
        self, rows: Value, shares: numpy.ndarray | None = None, *, after_gelu: bool = False
    ) -> Value | _Bytes:
        if not self._int8:
            return rows
        g, rows = self._graph, rows if shares is None else rows * shares
        if after_gelu:
            # No value is below -0.17, so the zero can lie low.
            zero, scales = numpy.uint8(16), g.Max(g.ReduceMax(rows, [1]) / 239.0, 0.17 / 16)
        else:
            zero, scales = numpy.uint8(128), g.ReduceMax(g.Abs(rows), [1]) / 127.0 + 1e-12
        zeros = g.Expand(zero, g.Shape(rows, end=1))
        return _Bytes(
            g.QuantizeLinear(rows, scales.reshape(-1), zeros, axis=0), scales, zero, shares
        )

    def _linear(self, rows: Value | _Bytes, name: str, *, has_bias: bool = True) -> Value:
        weight, scales = self._weights[f"{name}.weight"], self._weights.get(f"{name}.weight{SCALE}")
        if isinstance(rows, Value):
            product = rows @ (weight if scales is None else weight * scales).T
        else:
            if rows.shares is not None:
                weight, scales = (weight if scales is None else weight * scales) / rows.shares, None
            weight, scales = to_int8(weight, scales)
            product = self._graph.MatMulIntegerToFloat(
                rows.values, weight.T, rows.scales, scales[:, 0], rows.zero
            )
        return product + self._weights[f"{name}.bias"] if has_bias else product

    def _add(self, states: Value, rows: Value | _Bytes, name: str) -> Value:
        return self._normalize(self._linear(rows, f"{name}.dense") + states, f"{name}.LayerNorm")

    def _normalize(self, rows: Value, name: str) -> Value:
        weight, bias = self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]
        epsilon = float(self._config["layer_norm_eps"])
        return self._graph.LayerNormalization(rows, weight, bias, epsilon=epsilon)
