"""The models that the speed benchmarks run. Those that are missing are made first."""

from pathlib import Path

import spacy

from spacy_absa.formats import read_labelled
from spacy_absa.training.corpus import make_examples
from spacy_absa.training.presets import load_preset

from .datasets import prepare
from .learning_curve import run_once
from .processes import ASSETS, MODELS, SPACY_ABSA, measure


def trained(preset: str, dataset: str = "acos_rest") -> Path:
    """The model that `benchmarks.run` leaves for seed 0."""
    return _train(MODELS / f"{preset}-{dataset}.0", preset, dataset)


def briefly_trained(preset: str) -> Path:
    """Enough to find opinions, and so to give the tagger its share of the work."""
    steps = (f"--set=training.{key}=50" for key in ("max_steps", "eval_frequency"))
    return _train(MODELS / f"{preset}-brief", preset, "acos_rest", *steps)


def _train(folder: Path, preset: str, dataset: str, *options: str) -> Path:
    if not (folder / "model-best").exists():
        prepare(dataset, ASSETS)
        data = (ASSETS / dataset / "train.jsonl", "--dev", ASSETS / dataset / "dev.jsonl")
        measure(*SPACY_ABSA, "train", *data, "-o", folder, "--preset", preset, *options)
    return folder / "model-best"


def exported(model: Path) -> Path:
    copy = model.with_name("exported")
    if not copy.exists():
        measure(*SPACY_ABSA, "export", model, copy)
    return copy


def tas_bert() -> Path:
    """With the 36 pairs of Restaurants 2016. Its cost does not depend on training."""
    folder = MODELS / "tas_bert-untrained"
    if not folder.exists():
        prepare("rest16", ASSETS)
        nlp = spacy.util.load_model_from_config(load_preset("tas_bert", {}), auto_fill=True)
        labels = ASSETS / "rest16/train.jsonl"
        examples = make_examples(nlp, labels, read_labelled(labels))
        nlp.initialize(lambda: examples)
        nlp.to_disk(folder)
    return folder


def setfit() -> Path:
    folder = MODELS / "setfit-100.0"
    return folder if (folder / "polarity").exists() else run_once("setfit", 100, 0, timed=True)
