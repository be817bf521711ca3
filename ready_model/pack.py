"""Puts a trained pipeline into the package, in int8: `python -m ready_model.pack MODEL`."""

import shutil
from pathlib import Path

import spacy
import typer

from spacy_absa.models.shim import module_shims
from spacy_absa.pipeline.base import OpinionPipe
from spacy_absa.ready import READY_PATH
from spacy_absa.training.presets import load_preset


def pack(model: Path) -> None:
    trained = spacy.load(model)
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
