"""Opening a trained pipeline for a command."""

from collections.abc import Sequence
from pathlib import Path

import spacy
from spacy.language import Language
from spacy.util import is_package

from ..data.aspects import Aspect
from ..errors import UsageError
from ..ready.catalogue import READY_MODELS, is_ready, model_path
from ..text.plugins import without_plugins
from .base import OpinionPipe
from .detector import TASDDetector, check_threshold


def use_gpu(gpu_id: int) -> None:
    if gpu_id >= 0:
        try:
            spacy.require_gpu(gpu_id)
        except (ValueError, RuntimeError) as error:
            raise UsageError(f"Cannot use GPU {gpu_id}: {error}. Leave out --gpu-id.") from error


def pipeline_folder(name: str) -> Path:
    """The folder with the pipeline's config. An installed package holds it one level down."""
    path = model_path(name)
    for folder in [path, *(sorted(path.glob("*")) if is_package(name) else [])]:
        if (folder / "config.cfg").is_file() and (folder / "meta.json").is_file():
            return folder
    inner = path / "model-best"
    hint = f" For the ready model {name}, rename that folder first." if name in READY_MODELS else ""
    raise UsageError(
        f"There is no trained pipeline at {name}. Name a folder with a config.cfg and a "
        f"meta.json in it, such as {inner if inner.is_dir() else 'training/model-best'}.{hint}"
    )


def load_pipeline(
    name: str, threshold: float | None = None, aspects: Sequence[Aspect] = ()
) -> Language:
    """`name` is a ready model, a folder or an installed package."""
    check_threshold(threshold, "The threshold")
    pipeline_folder(name)
    try:
        if is_ready(name):
            with without_plugins():
                nlp = spacy.load(model_path(name))
        else:
            nlp = spacy.load(name)
    except UsageError:
        raise
    except Exception as error:
        reason = " ".join(str(error).split())
        raise UsageError(f"The pipeline at {name} is damaged or incomplete: {reason}") from error
    if not any(isinstance(pipe, OpinionPipe) for _, pipe in nlp.pipeline):
        raise UsageError(f"The pipeline {name} has no tasd_detector and no towe_tagger.")
    for _, pipe in nlp.pipeline:
        if isinstance(pipe, TASDDetector) and threshold is not None:
            pipe.threshold = threshold
    if aspects:
        name_aspects(nlp, aspects)
    return nlp


def name_aspects(nlp: Language, aspects: Sequence[Aspect]) -> None:
    detectors = [pipe for _, pipe in nlp.components if isinstance(pipe, TASDDetector)]
    if not detectors:
        raise UsageError("This pipeline has no tasd_detector, so it cannot take aspects.")
    for detector in detectors:
        detector.name_aspects(list(aspects))


def predicted_fields(nlp: Language) -> set[str]:
    return set().union(*(pipe.fields for _, pipe in nlp.pipeline if isinstance(pipe, OpinionPipe)))


def text_problem(nlp: Language, text: str) -> str | None:
    """Why the pipeline cannot take this text, if it cannot."""
    if len(text) > nlp.max_length:
        return f"the text has {len(text):,} characters, and the limit is {nlp.max_length:,}"
    try:
        text.encode()
    except UnicodeEncodeError as error:
        return f"character {error.start} is half of an emoji or other surrogate pair"
    return None
