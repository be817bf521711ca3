"""A trained pipeline's copy with its encoders' weights in int8."""

from pathlib import Path

from spacy.language import Language

from ..errors import UsageError
from ..formats.files import scratch_folder
from ..models.piece_encoder import EncoderShim, encoder_shims
from ..pipeline.base import OpinionPipe
from ..pipeline.loading import load_pipeline


def encoders_of(nlp: Language) -> list[EncoderShim]:
    models = (pipe.model for _, pipe in nlp.components if isinstance(pipe, OpinionPipe))
    return [shim for model in models for shim in encoder_shims(model)]


def export_pipeline(name: str, output: Path) -> None:
    if output.exists() and not (output.is_dir() and not any(output.iterdir())):
        raise UsageError(f"{output} exists already. Remove it, or choose another name.")
    nlp = load_pipeline(name)
    encoders = encoders_of(nlp)
    if not encoders:
        raise UsageError(f"{name} has no transformer, which is the part that export makes smaller.")
    if any(encoder.is_exported for encoder in encoders):
        raise UsageError(f"{name} is exported already.")
    with scratch_folder(output.parent) as folder:
        for encoder in encoders:
            encoder.export()
        copy = folder / "copy"
        nlp.to_disk(copy)
        if output.exists():
            output.rmdir()
        copy.rename(output)
