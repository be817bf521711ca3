"""The models that the speed benchmarks run. Those that are missing are made first."""

import sys
import tempfile
from pathlib import Path

import spacy

from spacy_absa.formats import read_labelled, write_records
from spacy_absa.ready.catalogue import READY, READY_MODELS
from spacy_absa.training.corpus import make_examples
from spacy_absa.training.presets import load_preset

from .datasets import prepare
from .learning_curve import draw, run_once
from .processes import ASSETS, MODELS, measure, script, setfit_python


def release(commit: str) -> Path:
    """A folder to put first on Python's path, in which that commit of ours is installed."""
    folder = MODELS / f"release-{commit}"
    if not folder.exists():
        with tempfile.TemporaryDirectory() as scratch:
            archive = Path(scratch, "source.tar")
            measure("git", "archive", "--prefix=source/", "--output", archive, commit)
            options = ("--quiet", "--no-deps", "--no-build-isolation", "--target", folder)
            measure(sys.executable, "-m", "pip", "install", *options, archive)
    return folder


def setfit() -> Path:
    """Its classifiers are fitted, which decides how much work it has. Its encoders hardly are."""
    folder = MODELS / "setfit-brief"
    if not (folder / "predicted.jsonl").exists():
        labels = folder / "labels.jsonl"
        write_records(draw(100, 0), labels)
        measure(setfit_python(), *script("setfit_absa"), labels, labels, folder, 1, 0)
    return folder


def ctranslate2() -> Path:
    """The encoder that the ready model was trained from, in another engine's int8."""
    folder = MODELS / "ctranslate2"
    if not folder.exists():
        converter = (setfit_python(), "-I", "-m", "ctranslate2.converters.transformers")
        source = ("--model", READY_MODELS[READY].encoder, "--copy_files", "tokenizer.json")
        measure(*converter, *source, "--quantization", "int8", "--output_dir", folder)
    return folder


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


def from_curve(start: str, size: int) -> Path:
    """The folder of a finished run of the learning curve."""
    folder = MODELS / f"{start}-{size}.0"
    return folder if (folder / "model-best").exists() else run_once(start, size, 0, timed=False)
