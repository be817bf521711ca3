"""A pretrained transformer run on sequences that lie end to end, without padding."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from .precision import byte_dropout, mixed_linear

_BERT_FAMILY = ("bert", "roberta", "xlm-roberta", "camembert")
# bfloat16 kernels are compiled for each shape, so shapes should repeat.
_ROW_MULTIPLE = 32


def pad_inputs(pieces: Tensor, types: Tensor, mask: Tensor, padding: int) -> dict[str, Tensor]:
    """Sequences that lie end to end, as the (sequences, longest) arguments of `last_states`."""
    return {
        "pieces": pieces.new_full(mask.shape, padding).masked_scatter(mask, pieces),
        "types": types.new_zeros(mask.shape).masked_scatter(mask, types),
        "mask": mask.long(),
    }


def last_states(transformer: Any, pieces: Tensor, types: Tensor, mask: Tensor) -> Tensor:
    """(sequences, longest, width) from a Hugging Face model's own forward pass."""
    inputs = {"input_ids": pieces, "attention_mask": mask}
    if getattr(transformer.config, "type_vocab_size", 0) > 1:
        inputs["token_type_ids"] = types
    states: Tensor = transformer(**inputs).last_hidden_state
    return states


class Encoder(nn.Module):
    """Wraps a Hugging Face model. The BERT family skips padding outside attention."""

    def __init__(self, transformer: Any) -> None:
        super().__init__()
        if hasattr(transformer, "pooler"):
            transformer.pooler = None
        # Tuning the word table gains nothing on small data, and it is most of a small encoder.
        transformer.get_input_embeddings().requires_grad_(False)
        self.transformer = transformer
        self.width: int = transformer.config.hidden_size

    def forward(
        self, pieces: Tensor, types: Tensor, lengths: Tensor, wanted: Tensor, dtype: torch.dtype
    ) -> Tensor:
        """(wanted, width) float32 vectors of the pieces at the `wanted` indices.

        `pieces` and their segment `types` are (pieces,); `lengths` is (sequences,).
        """
        mask = torch.arange(int(lengths.max()), device=pieces.device) < lengths[:, None]
        unpadded = self.transformer.config.model_type in _BERT_FAMILY
        states = (self._unpadded if unpadded else self._padded)(pieces, types, mask, dtype)
        return states.index_select(0, wanted)

    def _padded(self, pieces: Tensor, types: Tensor, mask: Tensor, dtype: torch.dtype) -> Tensor:
        inputs = pad_inputs(pieces, types, mask, self.transformer.config.pad_token_id or 0)
        with torch.autocast(pieces.device.type, torch.bfloat16, enabled=dtype == torch.bfloat16):
            states = last_states(self.transformer, **inputs)
        return states[mask].float()

    def depth(self, parameter_name: str) -> int:
        """How many layers lie above this parameter."""
        layers: int = self.transformer.config.num_hidden_layers
        number = next((part for part in parameter_name.split(".") if part.isdecimal()), None)
        return layers if number is None else layers - 1 - int(number)

    def _unpadded(self, pieces: Tensor, types: Tensor, mask: Tensor, dtype: torch.dtype) -> Tensor:
        config, tables = self.transformer.config, self.transformer.embeddings
        rate = config.hidden_dropout_prob if self.training else 0.0
        slots = mask.flatten().nonzero()[:, 0]
        first_position = 0 if config.model_type == "bert" else config.pad_token_id + 1
        states = (
            tables.word_embeddings(pieces)
            + tables.position_embeddings(slots % mask.shape[1] + first_position)
            + tables.token_type_embeddings(types.clamp(max=config.type_vocab_size - 1))
        )
        spare_rows = -len(pieces) % _ROW_MULTIPLE
        states = functional.pad(byte_dropout(tables.LayerNorm(states), rate), (0, 0, 0, spare_rows))

        def add_and_norm(block: Any, inputs: Tensor, residual: Tensor) -> Tensor:
            change = byte_dropout(mixed_linear(block.dense, inputs), rate)
            normed: Tensor = block.LayerNorm(residual + change)
            return normed

        for layer in self.transformer.encoder.layer:
            context = self._attend(layer.attention.self, states.to(dtype), slots, mask)
            context = functional.pad(context, (0, 0, 0, spare_rows))
            states = add_and_norm(layer.attention.output, context, states)
            inner = mixed_linear(layer.intermediate.dense, states.to(dtype))
            states = add_and_norm(
                layer.output, layer.intermediate.intermediate_act_fn(inner), states
            )
        return states

    def _attend(self, block: Any, states: Tensor, slots: Tensor, mask: Tensor) -> Tensor:
        """(rows, width) states -> (pieces, width). `slots` are the pieces' places in `mask`."""
        heads = self.transformer.config.num_attention_heads

        def by_head(layer: nn.Linear) -> Tensor:
            values = mixed_linear(layer, states)[: len(slots)].float()
            padded = values.new_zeros(mask.numel(), self.width).index_copy_(0, slots, values)
            return padded.view(*mask.shape, heads, -1).transpose(1, 2)

        query, key, value = by_head(block.query), by_head(block.key), by_head(block.value)
        # On sentences this is quicker than torch's fused attention, which is built for long inputs.
        scores = query @ key.transpose(2, 3)
        scores = scores.mul_(query.shape[-1] ** -0.5).add_(
            torch.where(mask, 0, -1e4)[:, None, None]
        )
        context = scores.softmax(-1) @ value
        flat = context.transpose(1, 2).reshape(mask.numel(), self.width)
        return flat.index_select(0, slots).to(states.dtype)
