"""What the configs add to spaCy's training loop."""

from collections.abc import Callable, Iterable

import spacy
from spacy.language import Language
from spacy.util import resolve_dot_names
from thinc.api import warmup_linear

from ..pipeline import TASDDetector


def calibrate_on_dev(nlp: Language) -> Language:
    config = nlp.config.interpolate()
    (dev_corpus,) = resolve_dot_names(config, [config["training"]["dev_corpus"]])
    for name, pipe in nlp.pipeline:
        if isinstance(pipe, TASDDetector) and name not in config["training"]["frozen_components"]:
            pipe.calibrate(list(dev_corpus(nlp)))
    return nlp


@spacy.registry.callbacks("spacy-absa.Calibrate.v1")
def make_calibration() -> Callable[[Language], Language]:
    return calibrate_on_dev


@spacy.registry.schedules("spacy-absa.WarmUpAndDecay.v1")
def warm_up_and_decay(peak: float, steps: int) -> Iterable[float]:
    """Rises over the first tenth of the steps, however many there are, then falls to zero."""
    return warmup_linear(peak, steps // 10, steps + 1)
