"""The shipped configs, and a number of steps that suits the data."""

from pathlib import Path
from typing import Any

from spacy.util import load_config, load_config_from_str, load_meta
from thinc.api import Config

from ..errors import UsageError
from ..pipeline.loading import pipeline_folder
from ..ready.catalogue import is_ready

EPOCHS = {"fast": 12, "accurate": 8, "multilingual": 8, "tas_bert": 10, "iog": 10}
_DEFAULT_EPOCHS = 10

_FEWEST_STEPS = 200
_FEWEST_STEPS_FROM_A_BASE = 120
_MOST_STEPS = 10_000

_PACKAGE = Path(__file__).parent.parent
# An install puts the presets inside the package. In a clone they lie beside it.
_PRESETS = _PACKAGE / "configs" if (_PACKAGE / "configs").is_dir() else _PACKAGE.parent / "configs"
_FACTORIES = ("tasd_detector", "towe_tagger")


def load_preset(preset: str, overrides: dict[str, Any]) -> Config:
    """A preset by its name, or a config of the user's own by its path."""
    if preset in EPOCHS:
        return load_config(_PRESETS / f"{preset}.cfg", overrides)
    if not Path(preset).is_file():
        raise UsageError(
            f"Unknown preset {preset!r}. Name a .cfg file or one of: {', '.join(EPOCHS)}."
        )
    return load_config(preset, overrides)


def load_base(base: str, overrides: dict[str, Any]) -> Config:
    """The config that trained this pipeline, changed to go on from its weights."""
    folder, fast = pipeline_folder(base), load_preset("fast", {})
    config, source = load_config(folder / "config.cfg"), str(folder)
    components = config["components"]
    frozen = [name for name, it in components.items() if it.get("factory") not in _FACTORIES]
    if len(frozen) == len(components):
        raise UsageError(f"The pipeline {base} has no tasd_detector and no towe_tagger.")
    config["components"] = {name: {"source": source} for name in components}
    # A pipeline that was put together in Python has no settings for training.
    if config["corpora"]["train"]["@readers"] != "spacy-absa.Corpus.v1":
        config.update({key: fast[key] for key in ("corpora", "training")})
    for corpus in config["corpora"].values():
        corpus.update(format=None, target_label=None, opinion_label=None)
    config["training"].update(
        frozen_components=frozen,
        before_update=fast["training"]["before_update"],
        before_to_disk=None,
    )
    config["initialize"].update(
        vectors=source if load_meta(folder / "meta.json")["vectors"]["vectors"] else None,
        before_init={"@callbacks": "spacy-absa.BaseTokenizer.v1", "base": source},
        after_init={
            "@callbacks": "spacy-absa.AdoptLabels.v1",
            "keep_old": not is_ready(base),
        },
    )
    return load_config_from_str(config.to_str(interpolate=False), overrides)


def count_steps(preset: str, steps_an_epoch: int, epochs: int, *, from_base: bool) -> int:
    if epochs:
        return steps_an_epoch * epochs
    steps = steps_an_epoch * EPOCHS.get(preset, _DEFAULT_EPOCHS)
    fewest = _FEWEST_STEPS_FROM_A_BASE if from_base else _FEWEST_STEPS
    return max(min(steps, _MOST_STEPS), fewest, steps_an_epoch)
