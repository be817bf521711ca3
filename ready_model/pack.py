"""Puts a trained pipeline into the package, in int8: `python -m ready_model.pack MODEL`."""

import json
import math
import shutil
from pathlib import Path
from typing import cast

import numpy
import safetensors.torch
import spacy
import torch
import typer

from spacy_absa.formats import read_labelled
from spacy_absa.models.piece_encoder import TOKENIZER
from spacy_absa.models.saving import Saved
from spacy_absa.models.shim import CONFIG, WEIGHTS
from spacy_absa.nn.packing import pack as pack_weights
from spacy_absa.pipeline.detector import TASDDetector
from spacy_absa.ready.catalogue import ACCURATE, MULTILINGUAL, READY, READY_MODELS
from spacy_absa.ready.difference import BASE, CHANGED, PHRASES, untuned_layers
from spacy_absa.ready.loader import read_component
from spacy_absa.ready.phrases import ENGLISH_LAYERS
from spacy_absa.text.tokenizer import add_review_rules
from spacy_absa.training.corpus import make_examples
from spacy_absa.training.presets import load_preset

from .data import FOLDER
from .measures import has
from .score import analysed
from .untuned import pin_of, untuned_state

_COMPONENTS = ("tasd_detector", "towe_tagger")
_VERSIONS = {READY: "3.0.0", ACCURATE: "1.0.0", MULTILINGUAL: "1.0.0"}
# Most of the multilingual dev sentences are model-written, and plainer than real ones.
_COMPLAINTS_TO_FIND = {READY: 0.85, ACCURATE: 0.9, MULTILINGUAL: 0.9}


def _scale(folder: Path, name: str) -> dict[str, float]:
    """Fitted to our dev sentences, with the highest threshold that finds enough complaints."""
    settings = {"components.tasd_detector.threshold": 0.1}
    nlp = spacy.load(folder, config=settings, disable=["towe_tagger"])
    dev = FOLDER / (f"{name}-dev.jsonl" if name == MULTILINGUAL else "dev.jsonl")
    detector, rows = cast(TASDDetector, nlp.get_pipe("tasd_detector")), read_labelled(dev)
    detector.calibrate(make_examples(nlp, dev, rows))
    complaining = [row.record for row in rows if has(row.record["opinions"], "negative")]
    highest = [
        max((label["score"] for label in ours if label["polarity"] == "negative"), default=0)
        for _, ours in analysed(nlp, complaining)
    ]
    threshold = math.floor(100 * numpy.quantile(highest, 1 - _COMPLAINTS_TO_FIND[name])) / 100
    return dict(detector.cfg["calibration"], threshold=threshold)


def _keep_the_difference(detector: Saved, name: str) -> None:
    """The reverse of `ready.difference.made_whole`."""
    files, untuned = detector.files, untuned_state(name)
    del files[f"encoder/{TOKENIZER}"]
    trained = safetensors.torch.load(files.pop(f"encoder/{WEIGHTS}"))
    adapter = {key: it for key, it in trained.items() if "lora_" in key}
    changed = adapter or pack_weights(
        {key: it for key, it in trained.items() if not torch.equal(it, untuned[key])}
    )
    cfg = json.loads(files[f"encoder/{CONFIG}"]) | {"adapter": {}}
    base = {"pin": pin_of(name)._asdict(), "reads_names": bool(files.pop(f"topics/{PHRASES}", 0))}
    files[CHANGED] = safetensors.torch.save(changed)
    files[f"encoder/{CONFIG}"] = json.dumps(cfg).encode()
    files[BASE] = json.dumps(base, indent=1).encode()


def pack(model: Path, name: str = READY) -> None:
    # The preset's config names no local path, and is what `train --base` goes on from.
    preset = load_preset("fast" if name == READY else name, {})
    nlp = spacy.util.load_model_from_config(preset, auto_fill=True)
    languages = "multilingual" if name == MULTILINGUAL else "English"
    nlp.meta.update(
        name=name,
        version=_VERSIONS[name],
        license="MIT",
        description=f"General {languages} opinions. Its data and credits are in NOTICE.",
    )
    components = {each: read_component(model / each) for each in _COMPONENTS}
    detector, (folder, _, encoder) = components["tasd_detector"], READY_MODELS[name]
    shutil.rmtree(folder, ignore_errors=True)
    add_review_rules(nlp).to_disk(folder, exclude=_COMPONENTS)
    if name == READY:
        ENGLISH_LAYERS.write_bytes(untuned_layers(untuned_state(name)))
    else:
        _keep_the_difference(detector, name)
    for each, saved in components.items():
        for path in [path for path in saved.files if path.endswith(WEIGHTS)]:
            weights = pack_weights(safetensors.torch.load(saved.files[path]))
            saved.files[path] = safetensors.torch.save(weights)
        saved.to_disk(folder / each)
    detector.learned["calibration"] = _scale(folder, name)
    detector.to_disk(folder / "tasd_detector")
    credit = (Path(__file__).parent / "NOTICE").read_text("utf-8")
    licence = "MIT" if name == ACCURATE else "Apache-2.0"
    (folder / "NOTICE").write_text(credit.format(encoder=encoder, licence=licence), "utf-8")


if __name__ == "__main__":
    typer.run(pack)
