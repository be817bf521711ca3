"""The opinion word tagger on any tok2vec."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

import numpy
import spacy
from spacy.tokens import Doc
from thinc.api import Dropout, Model

from ..decoding.tags import TAG_COUNTS, TagScores, joined, spans_to_tags, tags_to_spans, viterbi
from ..engine.tagging import iog_graph
from ..nn.iog import IOG, Queries
from ..text.passages import Passage
from .batches import Tok2Vec, pad, passes, tok2vec_width, word_vectors
from .shim import ModuleShim, shim_of, wrap

# A new label's vector starts at zero. At the others' rate it stays too small beside the words,
# and two aspects of one target get the same opinion words.
_LABEL_GAINS = {"aspect.weight": 20.0, "polarity.weight": 20.0}


class Query(NamedTuple):
    """One target in its passage. Labels are numbered from 1; 0 is none."""

    passage: Passage
    target: tuple[int, int] | None
    aspect: int
    polarity: int


class GoldWords(NamedTuple):
    """Unless `complete`, the words outside `spans` are not annotated."""

    spans: list[tuple[int, int]]
    complete: bool


class TaggerInput(NamedTuple):
    """With `gold` the output is the loss; without, each query's spans of opinion words."""

    docs: list[Doc]
    queries: list[Query]
    gold: list[GoldWords] | None = None


TaggerModel = Model[TaggerInput, Any]


@spacy.registry.architectures("spacy-absa.IOG.v1")
def build_iog(
    tok2vec: Tok2Vec,
    width: int = 200,
    encoder: Literal["inward", "outward", "io", "iog"] = "iog",
    decoder: Literal["crf", "greedy"] = "crf",
    conditioned: bool = True,
    projection: int | None = None,
) -> TaggerModel:
    settings = {
        "width": width,
        "encoder": encoder,
        "decoder": decoder,
        "conditioned": conditioned,
        "projection": projection,
    }
    refs: dict[str, Any] = {
        "tok2vec": tok2vec,
        "dropout": Dropout(),
        "heads": wrap(ModuleShim(IOG, settings, graph=iog_graph, gains=_LABEL_GAINS)),
    }
    return Model(
        "iog", _forward, init=_init, layers=[*refs.values()], refs=refs, attrs={"relabel": _relabel}
    )


def _init(model: TaggerModel, X: TaggerInput, Y: dict[str, int]) -> None:
    """`Y` has `aspect_count` and `polarity_count`."""
    width = tok2vec_width(model.get_ref("tok2vec"), X.docs)
    shim = shim_of(model.get_ref("heads"))
    shim.set_module({**shim.settings, **Y, "input_width": width})


def _relabel(model: TaggerModel, aspects: list[int], polarities: list[int]) -> None:
    """Each new label starts from the old label with the given number."""
    shim = shim_of(model.get_ref("heads"))
    state = shim.module.state_dict()
    state["aspect.weight"] = state["aspect.weight"][[0, *aspects]]
    state["polarity.weight"] = state["polarity.weight"][[0, *polarities]]
    shim.set_module({**shim.cfg, "aspect_count": len(aspects), "polarity_count": len(polarities)})
    shim.module.load_state_dict(state)


def _forward(
    model: TaggerModel, batch: TaggerInput, is_train: bool
) -> tuple[Any, Callable[[Any], Any]]:
    heads = model.get_ref("heads")
    shim = shim_of(heads)
    words = word_vectors(model, batch.docs, [query.passage for query in batch.queries], is_train)
    if batch.gold is not None:
        queries = shim.tensors(_columns(batch.queries, pad(words.rows)))
        tags = shim.tensor(
            [spans_to_tags(gold.spans, queries.rows.shape[1]) for gold in batch.gold]
        )
        free = shim.tensor([not gold.complete for gold in batch.gold])[:, None] & (tags == 0)
        allowed = (tags[:, :, None] == shim.tensor(range(TAG_COUNTS["BIO"]))) | free[:, :, None]
        loss, backprop = heads((words.vectors, queries, allowed), is_train)
        return loss, lambda gradient: words.backprop(backprop(gradient))
    spans: list[list[tuple[int, int]]] = [[] for _ in batch.queries]
    begun = [
        (group, shim.begin(vectors, _columns([batch.queries[index] for index in group], rows)))
        for group, vectors, rows in passes(words.vectors, words.rows)
    ]
    order = [index for group, _ in begun for index in group]
    scores = joined([TagScores(*result()) for _, result in begun])
    tagged = viterbi(scores, [len(words.rows[index]) for index in order])
    for index, row in zip(order, tagged, strict=True):
        spans[index] = tags_to_spans(row)
    return spans, lambda _: []


def _columns(queries: list[Query], rows: Any) -> Queries:
    """As numpy arrays."""
    columns = [
        (*(target or (0, len(passage.words))), target is None, aspect, polarity)
        for passage, target, aspect, polarity in queries
    ]
    return Queries(rows, *numpy.array(columns).T.copy())
