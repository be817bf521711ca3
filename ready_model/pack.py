"""Puts a trained pipeline into the package, in int8: `python -m ready_model.pack MODEL`."""

import shutil
from pathlib import Path

import numpy
import safetensors.torch
import spacy
import typer
from spacy.language import Language
from transformers import AutoModel

from spacy_absa.formats import read_labelled
from spacy_absa.models.shim import WEIGHTS
from spacy_absa.nn.encoder import Encoder
from spacy_absa.nn.packing import pack as pack_weights
from spacy_absa.ready.catalogue import READY, READY_MODELS, model_path
from spacy_absa.ready.loader import read_component
from spacy_absa.ready.phrases import LAYERS
from spacy_absa.text.tokenizer import add_review_rules
from spacy_absa.training.presets import load_preset

from .data import FOLDER
from .measures import has
from .score import analysed
from .teacher import COMPONENTS

_MOST_FALSE_COMPLAINTS = 0.07


def pack_phrase_encoder() -> None:
    plain = Encoder(AutoModel.from_pretrained(READY_MODELS[READY].encoder))
    layers = {name: it.detach() for name, it in plain.named_parameters() if it.requires_grad}
    safetensors.torch.save_file(pack_weights(layers), LAYERS)


def _threshold(nlp: Language) -> float:
    """The lowest at which few enough of our dev sentences without a complaint get one."""
    records = (row.record for row in read_labelled(FOLDER / "dev.jsonl"))
    calm = [record for record in records if not has(record["opinions"], "negative")]
    highest = [
        max((label["score"] for label in ours if label["polarity"] == "negative"), default=0)
        for _, ours in analysed(nlp, calm)
    ]
    return round(float(numpy.quantile(highest, 1 - _MOST_FALSE_COMPLAINTS)), 2)


def pack(model: Path) -> None:
    # The preset's config names no local path, and is what `train --base ready` goes on from.
    nlp = spacy.util.load_model_from_config(load_preset("fast", {}), auto_fill=True)
    nlp.meta.update(
        name=READY,
        version="2.0.0",
        license="MIT",
        description="General English opinions. Its data and credits are in NOTICE.",
    )
    components = {name: read_component(model / name) for name in COMPONENTS}
    scale = components["tasd_detector"].learned["calibration"]
    scale["threshold"] = _threshold(
        spacy.load(model, config={"components.tasd_detector.threshold": 0.1})
    )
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
