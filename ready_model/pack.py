"""Puts a trained pipeline into the package, in int8: `python -m ready_model.pack MODEL`."""

import shutil
from pathlib import Path
from typing import Any

import spacy
import typer
from spacy.language import Language

from spacy_absa.formats import read_labelled
from spacy_absa.formats.docs import scored_texts
from spacy_absa.models.shim import module_shims
from spacy_absa.pipeline.base import OpinionPipe
from spacy_absa.ready import READY_PATH
from spacy_absa.scoring import score_opinions
from spacy_absa.training.corpus import make_examples
from spacy_absa.training.evaluation import predict
from spacy_absa.training.presets import load_preset

from .data import FOLDER

_THRESHOLDS = [step / 20 for step in range(2, 11)]


def _best_threshold(nlp: Language) -> float:
    """By target and polarity on dev data. Doubt between two general aspects lowers a score, and
    should not hide a complaint."""
    dev = FOLDER / "dev.jsonl"
    texts = scored_texts(predict(nlp, make_examples(nlp, dev, read_labelled(dev))))

    def f1(threshold: float) -> float:
        kept = [(gold, [op for op in found if op["score"] >= threshold]) for gold, found in texts]
        return score_opinions(kept, {"target", "polarity"}, ["tsd"])["tsd_f"] or 0

    return max(_THRESHOLDS, key=f1)


def pack(model: Path) -> None:
    trained = spacy.load(model, config={"components.tasd_detector.threshold": _THRESHOLDS[0]})
    detector: Any = trained.get_pipe("tasd_detector")
    detector.cfg["calibration"]["threshold"] = _best_threshold(trained)
    # The preset's config names no local path, and is what `train --base ready` goes on from.
    nlp = spacy.util.load_model_from_config(load_preset("fast", {}), auto_fill=True)
    nlp.from_bytes(trained.to_bytes(exclude=["vocab", "meta", "config"]))
    nlp.meta.update(
        name="ready",
        version="1.0.0",
        license="MIT",
        description="General English opinions. Its data and credits are in NOTICE.",
    )
    for _, pipe in nlp.pipeline:
        for shim in module_shims(pipe.model) if isinstance(pipe, OpinionPipe) else []:
            shim.saves_int8 = True
    shutil.rmtree(READY_PATH, ignore_errors=True)
    nlp.to_disk(READY_PATH)
    shutil.copy(Path(__file__).parent / "NOTICE", READY_PATH)


if __name__ == "__main__":
    typer.run(pack)
