"""Matrix products in bfloat16 over weights that stay in float32."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional


def has_fast_bfloat16(device: torch.device) -> bool:
    """Without these instructions bfloat16 is emulated, and slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()


class _MixedLinear(torch.autograd.Function):
    """Autocast's result without its transposed copy of every weight gradient."""

    @staticmethod
    def forward(context: Any, inputs: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        weight = weight.to(inputs.dtype)
        context.save_for_backward(inputs, weight)
        return functional.linear(inputs, weight, bias.to(inputs.dtype))

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        (gradient,) = gradients
        inputs, weight = context.saved_tensors
        return gradient @ weight, (gradient.T @ inputs).float(), gradient.sum(0).float()


def mixed_linear(layer: nn.Linear, inputs: Tensor) -> Tensor:
    """Apply `layer` to (rows, width) inputs in the inputs' precision."""
    if inputs.dtype == layer.weight.dtype:
        return functional.linear(inputs, layer.weight, layer.bias)
    outputs: Tensor = _MixedLinear.apply(inputs, layer.weight, layer.bias)
    return outputs


def byte_dropout(inputs: Tensor, rate: float) -> Tensor:
    """Dropout from one random byte a value. torch's own costs a tenth of a step on a CPU."""
    cutoff = round(rate * 256)
    if not cutoff:
        return inputs
    words = torch.empty(-(-inputs.numel() // 8), dtype=torch.int64, device=inputs.device)
    noise = words.random_(-(2**63), 2**63 - 1).view(torch.uint8)[: inputs.numel()]
    return inputs * (noise.view(inputs.shape) >= cutoff).to(inputs.dtype).mul_(256 / (256 - cutoff))
