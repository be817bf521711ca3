"""Each opinion's topic, from the detector's encoding of its sentence."""

from collections.abc import Callable
from typing import Any, NamedTuple

from spacy.tokens import Doc
from thinc.api import Dropout, Model

from ..nn.topics import Subjects, Topics, Wordings
from .batches import by_length, pad, word_vectors
from .iog import Query
from .sharing import build_detector_encoding
from .shim import ModuleShim, shim_of, wrap

_WORDS_A_PASS = 2048


class TopicInput(NamedTuple):
    """With `gold` aspects of `wordings` the output is the loss; without, a vector a query."""

    docs: list[Doc]
    queries: list[Query]
    wordings: Wordings | None = None
    gold: list[int] | None = None


TopicModel = Model[TopicInput, Any]


def build_topics() -> TopicModel:
    refs: dict[str, Any] = {
        "tok2vec": build_detector_encoding(),
        "dropout": Dropout(),
        "heads": wrap(ModuleShim(Topics, {})),
    }
    return Model("topics", _forward, layers=[*refs.values()], refs=refs)


def _forward(
    model: TopicModel, batch: TopicInput, is_train: bool
) -> tuple[Any, Callable[[Any], Any]]:
    heads = model.get_ref("heads")
    shim = shim_of(heads)
    words = word_vectors(model, batch.docs, [query.passage for query in batch.queries], is_train)
    if batch.gold is not None:
        subjects = _tensors(batch.queries, words.rows, shim)
        inputs = (words.vectors, subjects, batch.wordings, shim.tensor(batch.gold))
        loss, backprop = heads(inputs, is_train)
        return loss, lambda gradient: words.backprop(backprop(gradient))
    topics = model.ops.alloc2f(len(batch.queries), shim.cfg["width"])
    for group in by_length([len(rows) for rows in words.rows], _WORDS_A_PASS):
        subjects = _tensors([batch.queries[i] for i in group], [words.rows[i] for i in group], shim)
        topics[group] = heads.predict((words.vectors, subjects))
    return model.ops.to_numpy(topics), lambda _: []


def _tensors(queries: list[Query], rows: list[list[int]], shim: ModuleShim) -> Subjects:
    columns = [(*(target or (0, 0)), aspect, polarity) for _, target, aspect, polarity in queries]
    return Subjects(shim.tensor(pad(rows)), *shim.tensor(columns).unbind(1))
