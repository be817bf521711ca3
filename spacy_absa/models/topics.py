"""Each opinion's topic, from the detector's encoding of its sentence."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy
from spacy.tokens import Doc
from thinc.api import Dropout, Model

from ..engine.topics import topics_graph
from ..nn.topics import Lines, Subjects, Topics
from .batches import pad, passes, word_vectors
from .iog import Query
from .sharing import build_detector_encoding
from .shim import ModuleShim, shim_of, wrap


class TopicInput(NamedTuple):
    """With `gold` aspects of `lines` the output is the loss; without, a vector a query."""

    docs: list[Doc]
    queries: list[Query]
    lines: Lines | None = None
    targets: numpy.ndarray | None = None
    gold: list[int] | None = None


TopicModel = Model[TopicInput, Any]


def build_topics() -> TopicModel:
    refs: dict[str, Any] = {
        "tok2vec": build_detector_encoding(),
        "dropout": Dropout(),
        "heads": wrap(ModuleShim(Topics, {}, graph=topics_graph)),
    }
    return Model("topics", _forward, layers=[*refs.values()], refs=refs)


def _forward(
    model: TopicModel, batch: TopicInput, is_train: bool
) -> tuple[Any, Callable[[Any], Any]]:
    heads = model.get_ref("heads")
    shim = shim_of(heads)
    words = word_vectors(model, batch.docs, [query.passage for query in batch.queries], is_train)
    if batch.gold is not None:
        subjects = shim.tensors(_columns(batch.queries, pad(words.rows)))
        lesson = (batch.lines, shim.tensor(batch.targets), shim.tensor(batch.gold))
        loss, backprop = heads((words.vectors, subjects, lesson), is_train)
        return loss, lambda gradient: words.backprop(backprop(gradient))
    topics = numpy.zeros((len(batch.queries), shim.cfg["width"]), "f")
    begun = [
        (group, shim.begin(vectors, _columns([batch.queries[index] for index in group], rows)))
        for group, vectors, rows in passes(words.vectors, words.rows)
    ]
    for group, result in begun:
        topics[group] = result()[0]
    return topics, lambda _: []


def _columns(queries: list[Query], rows: Any) -> Subjects:
    """As numpy arrays."""
    columns = [(*(target or (0, 0)), aspect, polarity) for _, target, aspect, polarity in queries]
    return Subjects(rows, *numpy.array(columns).T.copy())
