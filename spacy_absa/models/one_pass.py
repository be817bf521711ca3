"""The default detector: every opinion of a sentence from one encoding by any tok2vec."""

from collections.abc import Callable
from itertools import chain
from typing import Any

import numpy
import spacy
from spacy.tokens import Doc
from spacy.vocab import Vocab
from thinc.api import Dropout, Model, xp2torch
from torch import Tensor

from ..decoding.opinions import Found, Logits, decode, judge
from ..engine.one_pass import one_pass_graph
from ..nn.one_pass import ANY_ASPECT, REQUEST, OnePass, Supervision
from .batches import Tok2Vec, pad, passes, tok2vec_width, word_vectors
from .detection import (
    DetectorInput,
    DetectorModel,
    Gold,
    GoldOpinion,
    Labels,
    Relabelling,
    label_words,
)
from .piece_encoder import encoder_shims
from .sharing import published
from .shim import ModuleShim, shim_of, wrap

_NO_SPANS = numpy.zeros((0, 3), int)


@spacy.registry.architectures("spacy-absa.OnePass.v1")
def build_one_pass(tok2vec: Tok2Vec, width: int = 256, max_target_words: int = 10) -> DetectorModel:
    settings = {"width": width, "max_target_words": max_target_words}
    refs: dict[str, Any] = {
        "tok2vec": published(tok2vec),
        "dropout": Dropout(),
        "heads": wrap(ModuleShim(OnePass, settings, graph=one_pass_graph)),
    }
    return Model(
        "one_pass",
        _forward,
        init=_init,
        layers=[*refs.values()],
        refs=refs,
        attrs={"relabel": _relabel},
    )


def _init(model: DetectorModel, X: DetectorInput, Y: Any = None) -> None:
    tok2vec = model.get_ref("tok2vec").layers[0]
    shim = shim_of(model.get_ref("heads"))
    width = tok2vec_width(tok2vec, X.docs)
    shim.set_module({**shim.settings, "input_width": width, **_sizes(X.labels)})
    if (names := _aspect_names(model, X.labels)) is not None:
        shim.module.start_aspects_from(names)


def _relabel(model: DetectorModel, change: Relabelling) -> None:
    shim = shim_of(model.get_ref("heads"))
    aspect_mix = shim.tensor(change.aspect_mix)
    state = shim.module.mixed_state(aspect_mix, shim.tensor(change.polarity_mix))
    shim.set_module({**shim.cfg, **_sizes(change.labels)})
    shim.module.load_state_dict(state)
    if (names := _aspect_names(model, change.labels)) is not None:
        is_new = (aspect_mix.amax(1) < 1) | (aspect_mix.shape[1] == 1)
        shim.module.add_aspect_names(names, is_new.float())


def _sizes(labels: Labels) -> dict[str, Any]:
    return {
        "aspect_count": len(labels.aspects),
        "polarity_count": len(labels.polarities),
        "has_targets": labels.has_targets,
    }


def _aspect_names(model: DetectorModel, labels: Labels) -> Tensor | None:
    """(aspects, width) vectors of the aspects' names, if the tok2vec can read them."""
    tok2vec = model.get_ref("tok2vec").layers[0]
    if not encoder_shims(tok2vec) or len(labels.aspects) < 2:
        return None
    vocab = Vocab()
    names = [label_words(aspect).split() or ["other"] for aspect in labels.aspects]
    vectors = tok2vec.predict([Doc(vocab, words=words) for words in names])
    means = model.ops.xp.stack([words.mean(axis=0) for words in vectors])
    return xp2torch(means, device=shim_of(model.get_ref("heads")).device)


def _forward(
    model: DetectorModel, batch: DetectorInput, is_train: bool
) -> tuple[Any, Callable[[Any], Any]]:
    heads = model.get_ref("heads")
    shim = shim_of(heads)
    words = word_vectors(model, batch.docs, batch.passages, is_train)
    if batch.gold is not None:
        inputs = (words.vectors, shim.tensor(pad(words.rows)), _supervise(batch, batch.gold, shim))
        loss, backprop = heads(inputs, is_train)
        return loss, lambda gradient: words.backprop(backprop(gradient))
    found = []
    begun = [
        (group, shim.begin(vectors, rows, None, _NO_SPANS))
        for group, vectors, rows in passes(words.vectors, words.rows)
    ]
    for group, logits in begun:
        decoded = decode(Logits(*logits()), batch.floor)
        found += [Found(group[it.passage], *it[1:]) for it in decoded]
    for group, vectors, rows in passes(words.vectors, [words.rows[it[0]] for it in batch.given]):
        given = [batch.given[index] for index in group]
        spans = numpy.array([(row, start, end) for row, (_, start, end) in enumerate(given)])
        judged = judge(Logits(*shim.begin(vectors, rows, None, spans)()), batch.floor)
        found += [it._replace(passage=given[it.passage][0]) for it in judged]
    return found, lambda _: []


def _supervise(batch: DetectorInput, gold: Gold, shim: ModuleShim) -> Supervision:
    count, labels = len(batch.passages), batch.labels
    span_rows: dict[tuple[int, int, int], int] = {}

    def row_groups(opinion: GoldOpinion) -> list[list[int]]:
        """The opinion is in some row of each group."""
        groups = [opinion.passages]
        if opinion.implicit:
            groups.append([count + passage for passage in opinion.passages])
        if opinion.target:
            span = (opinion.passages[0], *opinion.target)
            groups.append([span_rows.setdefault(span, 2 * count + len(span_rows))])
        return groups

    def cells(opinion: GoldOpinion, rows: list[int], plane: int | None = None) -> tuple[int, ...]:
        """`plane` stands in for the aspect."""
        planes = len(labels.aspects) + 2
        pairs = {(a if plane is None else plane % planes, p) for a, p in opinion.pairs(labels)}
        return tuple(
            (row * planes + a) * len(labels.polarities) + p for row in rows for a, p in pairs
        )

    def label_cells(opinions: list[GoldOpinion]) -> list[tuple[int, ...]]:
        placed = ((op, rows) for op in opinions for rows in row_groups(op))
        return [cells(op, rows, plane) for op, rows in placed for plane in (None, ANY_ASPECT)]

    def request_cells(request: bool) -> list[tuple[int, ...]]:
        marked = (op for op in gold.opinions if op.request is request)
        return [cells(op, rows, REQUEST) for op in marked for rows in row_groups(op)]

    bags = dict.fromkeys(label_cells(gold.opinions) + request_cells(True))
    doubtful, no_requests = (
        [*chain(*it)] for it in (label_cells(gold.doubtful), request_cells(False))
    )
    return Supervision(
        spans=shim.tensor([*span_rows]).long().view(-1, 3),
        complete=shim.tensor([passage not in gold.incomplete for passage in range(count)]),
        bags=shim.tensor(pad([*bags])).long().view(len(bags), max(map(len, bags), default=1)),
        doubtful=shim.tensor(doubtful).long(),
        no_requests=shim.tensor(no_requests).long(),
    )
