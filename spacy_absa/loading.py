"""Opening a trained pipeline for a command."""

import spacy
from spacy.language import Language

from .errors import UsageError
from .pipeline.base import OpinionPipe


def use_gpu(gpu_id: int) -> None:
    if gpu_id >= 0:
        try:
            spacy.require_gpu(gpu_id)
        except (ValueError, RuntimeError) as error:
            raise UsageError(f"Cannot use GPU {gpu_id}: {error}. Leave out --gpu-id.") from error


def load_pipeline(name: str) -> Language:
    try:
        nlp = spacy.load(name)
    except UsageError:
        raise
    except Exception as error:
        if "[E050]" in str(error) or "[E053]" in str(error):
            raise UsageError(
                f"There is no trained pipeline at {name}. Name a folder with a config.cfg and a "
                "meta.json in it, such as training/model-best."
            ) from error
        reason = " ".join(str(error).split())
        raise UsageError(f"The pipeline at {name} is damaged or incomplete: {reason}") from error
    if not any(isinstance(pipe, OpinionPipe) for _, pipe in nlp.pipeline):
        raise UsageError(f"The pipeline {name} has no tasd_detector and no towe_tagger.")
    return nlp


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
