"""Weights in a quarter of the space: each large matrix as int8, with a scale for each row."""

import torch
from torch import Tensor

_SCALE = ":scale"
_SMALLEST_PACKED = 20_000


def pack(state: dict[str, Tensor]) -> dict[str, Tensor]:
    packed = dict(state)
    for name, weight in state.items():
        if weight.dim() == 2 and weight.numel() >= _SMALLEST_PACKED:
            scale = weight.abs().amax(1, keepdim=True).clamp(min=1e-12) / 127
            packed[name], packed[name + _SCALE] = (weight / scale).round().to(torch.int8), scale
    return packed


def widen(state: dict[str, Tensor]) -> dict[str, Tensor]:
    """The weights as floats, whether they were packed or not."""
    return {
        name: weight * state[name + _SCALE] if name + _SCALE in state else weight
        for name, weight in state.items()
        if not name.endswith(_SCALE)
    }
