"""What the configs add to spaCy's training loop."""

from collections.abc import Callable, Iterable

import spacy
from spacy.language import Language
from spacy.training import Example
from spacy.util import resolve_dot_names
from thinc.api import constant, warmup_linear

from ..pipeline import TASDDetector
from ..pipeline.base import OpinionPipe


def _examples(nlp: Language, corpus: str) -> list[Example]:
    config = nlp.config.interpolate()
    (read,) = resolve_dot_names(config, [config["training"][corpus]])
    return list(read(nlp))


def _in_training(nlp: Language) -> list[OpinionPipe]:
    frozen = nlp.config["training"]["frozen_components"]
    return [
        pipe
        for name, pipe in nlp.components
        if isinstance(pipe, OpinionPipe) and name not in frozen
    ]


def calibrate_on_dev(nlp: Language) -> Language:
    for pipe in _in_training(nlp):
        if isinstance(pipe, TASDDetector):
            pipe.calibrate(_examples(nlp, "dev_corpus"))
    return nlp


@spacy.registry.callbacks("spacy-absa.Calibrate.v1")
def make_calibration() -> Callable[[Language], Language]:
    return calibrate_on_dev


@spacy.registry.callbacks("spacy-absa.AdoptLabels.v1")
def make_label_adoption(keep_old: bool = True) -> Callable[[Language], Language]:
    """For `after_init`: sourced components, which skip `initialize`, take the data's labels."""

    def adopt(nlp: Language) -> Language:
        examples = _examples(nlp, "train_corpus")
        for pipe in _in_training(nlp):
            pipe.adopt_labels(examples, keep_old=keep_old)
        return nlp

    return adopt


@spacy.registry.schedules("spacy-absa.WarmUpAndDecay.v1")
def warm_up_and_decay(peak: float, steps: int | str) -> Iterable[float]:
    """Rises over the first tenth of the steps, however many there are, then falls to zero."""
    if isinstance(steps, str):
        # `nlp.resume_training()` leaves the variable unresolved, and its loop has no known end.
        return constant(peak / 4)
    return warmup_linear(peak, steps // 10, steps + 1)
