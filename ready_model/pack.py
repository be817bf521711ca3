"""Puts a trained pipeline into the package, in int8: `python -m ready_model.pack MODEL`."""

import math
import shutil
from pathlib import Path
from typing import cast

import numpy
import safetensors.torch
import spacy
import typer
from transformers import AutoModel

from spacy_absa.formats import read_labelled
from spacy_absa.models.shim import WEIGHTS
from spacy_absa.nn.encoder import Encoder
from spacy_absa.nn.packing import pack as pack_weights
from spacy_absa.pipeline.detector import TASDDetector
from spacy_absa.ready.catalogue import READY, READY_MODELS, model_path
from spacy_absa.ready.loader import read_component
from spacy_absa.ready.phrases import LAYERS
from spacy_absa.text.tokenizer import add_review_rules
from spacy_absa.training.corpus import make_examples
from spacy_absa.training.presets import load_preset

from .data import FOLDER
from .matching import IN_INT8
from .measures import has
from .score import analysed
from .teacher import COMPONENTS

_DEV = FOLDER / "dev.jsonl"
_COMPLAINTS_TO_FIND = 0.85


def pack_phrase_encoder() -> None:
    plain = Encoder(AutoModel.from_pretrained(READY_MODELS[READY].encoder))
    layers = {name: it.detach() for name, it in plain.named_parameters() if it.requires_grad}
    safetensors.torch.save_file(pack_weights(layers), LAYERS)


def _scale(model: Path) -> dict[str, float]:
    """Fitted to our dev sentences, with the highest threshold that finds enough complaints."""
    nlp = spacy.load(model, config={"components.tasd_detector.threshold": 0.1, **IN_INT8})
    detector, rows = cast(TASDDetector, nlp.get_pipe("tasd_detector")), read_labelled(_DEV)
    detector.calibrate(make_examples(nlp, _DEV, rows))
    complaining = [row.record for row in rows if has(row.record["opinions"], "negative")]
    highest = [
        max((label["score"] for label in ours if label["polarity"] == "negative"), default=0)
        for _, ours in analysed(nlp, complaining)
    ]
    threshold = math.floor(100 * numpy.quantile(highest, 1 - _COMPLAINTS_TO_FIND)) / 100
    return dict(detector.cfg["calibration"], threshold=threshold)


def pack(model: Path) -> None:
    # The preset's config names no local path, and is what `train --base ready` goes on from.
    nlp = spacy.util.load_model_from_config(load_preset("fast", {}), auto_fill=True)
    nlp.meta.update(
        name=READY,
        version="3.0.0",
        license="MIT",
        description="General English opinions. Its data and credits are in NOTICE.",
    )
    components = {name: read_component(model / name) for name in COMPONENTS}
    components["tasd_detector"].learned["calibration"] = _scale(model)
    folder = model_path(READY)
    shutil.rmtree(folder)
    add_review_rules(nlp).to_disk(folder, exclude=COMPONENTS)
    for name, saved in components.items():
        for path in [path for path in saved.files if path.endswith(WEIGHTS)]:
            weights = pack_weights(safetensors.torch.load(saved.files[path]))
            saved.files[path] = safetensors.torch.save(weights)
        saved.to_disk(folder / name)
    pack_phrase_encoder()
    shutil.copy(Path(__file__).parent / "NOTICE", folder)


if __name__ == "__main__":
    typer.run(pack)
