"""A config whose encoder names a ready model starts from that model's weights."""

import json
from typing import Any

from thinc.api import Model

from ..models.piece_encoder import encoder_shims
from ..models.shim import CONFIG, shim_of
from ..ready.catalogue import is_ready_encoder
from ..ready.loader import ready_component


def ready_name(model: Model[Any, Any]) -> str | None:
    return next((it.name for it in encoder_shims(model) if is_ready_encoder(it.name)), None)


def take_encoders(model: Model[Any, Any], rate_share: float) -> None:
    for encoder in encoder_shims(model):
        if is_ready_encoder(encoder.name):
            encoder.restore(ready_component(encoder.name, "tasd_detector").folder("encoder"))
            encoder.is_given, encoder.rate_share = True, rate_share


def take_heads(
    model: Model[Any, Any], name: str, factory: str, rate_share: float
) -> dict[str, Any] | None:
    """What the ready model's heads learned, or None if they are of another shape than ours."""
    heads, saved = shim_of(model.get_ref("heads")), ready_component(name, factory)
    theirs = json.loads(saved.folder("heads")[CONFIG])
    ours = heads.settings | {"input_width": heads.cfg.get("input_width", theirs["input_width"])}
    if not ours.items() <= theirs.items():
        return None
    heads.restore(saved.folder("heads"))
    heads.rate_share = rate_share
    return dict(saved.learned)
