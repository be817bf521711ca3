"""A pretrained transformer from Hugging Face."""

from typing import Any

import torch
from torch import Tensor, nn

from .packing import ADAPTER_GAIN


def has_fast_bfloat16(device: torch.device) -> bool:
    """Without these instructions bfloat16 is emulated, and slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()


class Encoder(nn.Module):
    """With an `adapter_rank`, only a low-rank difference to the top `adapter_layers` is trained."""

    def __init__(self, transformer: Any, adapter_rank: int = 0, adapter_layers: int = 0) -> None:
        super().__init__()
        if hasattr(transformer, "pooler"):
            transformer.pooler = None
        # Tuning the word table gains nothing on small data, and it is most of a small encoder.
        transformer.get_input_embeddings().requires_grad_(False)
        self.transformer = transformer
        if adapter_rank:
            from peft import LoraConfig, inject_adapter_in_model

            adapted = [
                name
                for name, layer in transformer.named_modules()
                if isinstance(layer, nn.Linear) and self.depth(name) < adapter_layers
            ]
            config = LoraConfig(
                r=adapter_rank, lora_alpha=ADAPTER_GAIN * adapter_rank, target_modules=adapted
            )
            inject_adapter_in_model(config, transformer)

    def forward(self, pieces: Tensor, types: Tensor, mask: Tensor) -> Tensor:
        """Three (sequences, longest) tensors -> (sequences, longest, width)."""
        inputs = {"input_ids": pieces, "attention_mask": mask}
        if getattr(self.transformer.config, "type_vocab_size", 0) > 1:
            inputs["token_type_ids"] = types
        states: Tensor = self.transformer(**inputs).last_hidden_state
        return states.float()

    def depth(self, parameter_name: str) -> int:
        """How many layers lie above this parameter."""
        layers: int = self.transformer.config.num_hidden_layers
        number = next((part for part in parameter_name.split(".") if part.isdecimal()), None)
        return layers if number is None else layers - 1 - int(number)
