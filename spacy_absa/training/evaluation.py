"""Scoring a whole pipeline on gold data."""

from collections.abc import Iterable

from spacy.language import Language
from spacy.training import Example

from ..formats.record import Row
from ..pipeline import TASDDetector
from ..pipeline.base import OpinionPipe
from ..scoring import SCORE_NAMES, Scores
from .audit import unknown_labels


def score_examples(nlp: Language, examples: Iterable[Example]) -> Scores:
    """Like `nlp.evaluate`, but it takes the examples as a stream and gives every score name."""
    pairs = ((example.predicted, example.reference) for example in examples)
    predicted = [Example(doc, reference) for doc, reference in nlp.pipe(pairs, as_tuples=True)]
    scores: Scores = dict.fromkeys(SCORE_NAMES)
    for _, pipe in nlp.pipeline:
        if isinstance(pipe, OpinionPipe):
            scores |= pipe.score(predicted)
    return scores


def labels_it_lacks(nlp: Language, rows: list[Row]) -> list[str]:
    return [
        label
        for _, pipe in nlp.pipeline
        if isinstance(pipe, TASDDetector)
        for label in unknown_labels(rows, set(pipe.aspects), set(pipe.polarities))
    ]
