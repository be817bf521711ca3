"""The shipped configs, and a number of steps that suits the data."""

from importlib.resources import files
from pathlib import Path
from typing import Any

from spacy.util import load_config
from thinc.api import Config

from ..errors import UsageError

EPOCHS = {"fast": 12, "accurate": 10, "multilingual": 12, "tas_bert": 10, "iog": 10}
_DEFAULT_EPOCHS = 10

_FEWEST_STEPS = 200
_MOST_STEPS = 10_000


def load_preset(preset: str, overrides: dict[str, Any]) -> Config:
    """A preset by its name, or a config of the user's own by its path."""
    if preset in EPOCHS:
        return load_config(str(files("spacy_absa.configs") / f"{preset}.cfg"), overrides)
    if not Path(preset).is_file():
        raise UsageError(
            f"Unknown preset {preset!r}. Name a .cfg file or one of: {', '.join(EPOCHS)}."
        )
    return load_config(preset, overrides)


def count_steps(preset: str, steps_an_epoch: int, epochs: int) -> int:
    if epochs:
        return steps_an_epoch * epochs
    steps = steps_an_epoch * EPOCHS.get(preset, _DEFAULT_EPOCHS)
    return max(min(steps, _MOST_STEPS), _FEWEST_STEPS, steps_an_epoch)
