"""What the configs add to spaCy's training loop."""

from collections.abc import Callable, Iterable

import spacy
from spacy.language import Language
from spacy.training import Example
from spacy.util import resolve_dot_names
from thinc.api import constant, warmup_linear

from ..pipeline.base import OpinionPipe
from ..pipeline.detector import TASDDetector
from ..pipeline.loading import pipeline_folder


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


@spacy.registry.callbacks("spacy-absa.Calibrate.v1")
def make_calibration(every: int = 1) -> Callable[..., Language]:
    """As `before_update`, `every` evaluation then scores with the threshold that it saves."""

    def calibrate(nlp: Language, progress: dict[str, int] | None = None) -> Language:
        if progress is None or progress["step"] % every == 0:
            for pipe in _in_training(nlp):
                if isinstance(pipe, TASDDetector):
                    pipe.calibrate(_examples(nlp, "dev_corpus"))
        return nlp

    return calibrate


@spacy.registry.callbacks("spacy-absa.BaseTokenizer.v1")
def make_tokenizer_copy(base: str) -> Callable[[Language], Language]:
    """For `before_init`. spaCy's own callback would load all of the base's weights again."""

    def copy(nlp: Language) -> Language:
        if (path := pipeline_folder(base) / "tokenizer").exists():
            nlp.tokenizer.from_disk(path, exclude=["vocab"])  # type: ignore[union-attr]
        return nlp

    return copy


@spacy.registry.callbacks("spacy-absa.AdoptLabels.v1")
def make_label_adoption(
    keep_old: bool = True, aspects: str | None = None
) -> Callable[[Language], Language]:
    """For `after_init`: sourced components, which skip `initialize`, take the data's labels.

    With `aspects`, a file or names, the detector goes on from matching those.
    """

    def adopt(nlp: Language) -> Language:
        examples = _examples(nlp, "train_corpus")
        for pipe in _in_training(nlp):
            if aspects and isinstance(pipe, TASDDetector):
                pipe.name_aspects(aspects)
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
