"""A detector that is stored as its difference from an encoder on the hub, made whole again."""

import json
import re
from pathlib import Path

import safetensors.torch
from torch import Tensor

from ..models.piece_encoder import TOKENIZER
from ..models.saving import Saved
from ..models.shim import WEIGHTS
from ..nn.packing import pack, without_adapter
from .hub import Pin, fetch

BASE = "encoder/base.json"
CHANGED = "encoder/changed.safetensors"
# The encoder's layers as they were before training, with which a topic head reads names.
PHRASES = "phrases.safetensors"
WORD_TABLE = "word_embeddings"

_OF_THE_ENCODER = re.compile(r"(?:\w+\.)??((?:embeddings|encoder)\..+\.(?:weight|bias))")


def hub_state(path: Path) -> dict[str, Tensor]:
    """Under the names that `nn.encoder.Encoder` has for them, and without the hub model's head."""
    return {
        f"transformer.{match[1]}": weight
        for name, weight in safetensors.torch.load_file(path).items()
        if (match := _OF_THE_ENCODER.fullmatch(name))
    }


def untuned_layers(state: dict[str, Tensor]) -> bytes:
    """All but the word table, which training leaves alone."""
    layers = {name: it for name, it in state.items() if WORD_TABLE not in name}
    return safetensors.torch.save(pack(layers))


def made_whole(saved: Saved) -> Saved:
    """The result needs no hub, so neither does a pipeline that is saved or trained from it."""
    if BASE not in saved.files:
        return saved
    files = dict(saved.files)
    base = json.loads(files.pop(BASE))
    paths = fetch(Pin(**base["pin"]))
    state, changed = hub_state(paths[WEIGHTS]), safetensors.torch.load(files.pop(CHANGED))
    if base["reads_names"]:
        files[f"topics/{PHRASES}"] = untuned_layers(state)
    state |= changed
    state = pack(without_adapter(state) if any("lora_" in name for name in changed) else state)
    files[f"encoder/{WEIGHTS}"] = safetensors.torch.save(state)
    files[f"encoder/{TOKENIZER}"] = paths[TOKENIZER].read_bytes()
    return saved._replace(files=files)
