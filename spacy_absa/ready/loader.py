"""The one way in which weights are read, from a ready model or from any saved component."""

from functools import lru_cache
from pathlib import Path

from ..errors import UsageError
from ..models.migration import migrate
from ..models.saving import Saved, read_saved
from ..models.shim import CONFIG
from .catalogue import READY_MODELS
from .difference import made_whole


def read_component(folder: Path) -> Saved:
    reader = read_saved if (folder / CONFIG).exists() else migrate
    try:
        saved = reader(lambda name: (folder / name).read_bytes())
    except Exception as error:
        raise UsageError(
            f"The saved component in {folder} is damaged or incomplete ({error}). "
            "Copy the model again, or train it again."
        ) from error
    return made_whole(saved)


# A bare tagger needs the detector's files too.
@lru_cache(maxsize=2)
def ready_component(model: str, factory: str) -> Saved:
    return read_component(READY_MODELS[model].path / factory)
