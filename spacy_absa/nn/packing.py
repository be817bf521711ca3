"""Weights in a quarter of the space: each large matrix as int8, with a scale for each row."""

import numpy
import torch
from torch import Tensor

SCALE = ":scale"

_SMALLEST_PACKED = 20_000
# A multilingual word table is too large to copy in floats.
_ROWS_AT_ONCE = 4096
# Without VNNI, the products of two neighbouring weights with bytes are summed in 16 bits.
_LARGEST_PAIR = 2**15 // 255
# LoRA's difference is multiplied by its alpha over its rank.
ADAPTER_GAIN = 2


def pack(state: dict[str, Tensor]) -> dict[str, Tensor]:
    packed = dict(state)
    for name, weight in state.items():
        is_large = weight.dim() == 2 and weight.numel() >= _SMALLEST_PACKED
        if is_large and weight.is_floating_point() and not name.endswith(SCALE):
            parts = (to_int8(rows.numpy()) for rows in weight.split(_ROWS_AT_ONCE))
            joined = (torch.from_numpy(numpy.concatenate(it)) for it in zip(*parts, strict=True))
            packed[name], packed[name + SCALE] = joined
    return packed


def widen(state: dict[str, Tensor]) -> dict[str, Tensor]:
    """The weights as floats, whether they were packed or not."""
    return {
        name: weight * state[name + SCALE] if name + SCALE in state else weight
        for name, weight in state.items()
        if not name.endswith(SCALE)
    }


def to_int8(
    weight: numpy.ndarray, scales: numpy.ndarray | None = None
) -> tuple[numpy.ndarray, numpy.ndarray]:
    """A matrix, packed or not, as int8 whose products cannot overflow, and its rows' scales."""
    if scales is not None:
        if _peaks(weight.astype("int16")).max() <= _LARGEST_PAIR:
            return weight, scales
        weight = weight * scales
    # Rounding adds up to 1 to a pair.
    scales = _peaks(weight).clip(min=1e-12) / (_LARGEST_PAIR - 1)
    return numpy.rint(steps := weight / scales, out=steps).astype("int8"), scales


def _peaks(weight: numpy.ndarray) -> numpy.ndarray:
    """The largest size in each row of a weight, or of the sum of a pair."""
    parts = (weight, weight[:, :-1:2] + weight[:, 1::2])
    return numpy.max([[part.max(1), -part.min(1)] for part in parts], axis=(0, 1))[:, None]


def without_adapter(state: dict[str, Tensor]) -> dict[str, Tensor]:
    """The weights of a plain encoder that predicts the same."""
    state = widen(state)
    plain = {
        name.replace(".base_layer", ""): it for name, it in state.items() if "lora_" not in name
    }
    for name, down in state.items():
        layer, is_down, _ = name.partition(".lora_A")
        if is_down:
            difference = state[name.replace("lora_A", "lora_B")] @ down
            plain[f"{layer}.weight"] = plain[f"{layer}.weight"] + ADAPTER_GAIN * difference
    return plain
