"""A tok2vec that encodes each sentence on its own with a pretrained transformer."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import spacy
from spacy.tokens import Doc
from thinc.api import Model
from thinc.types import Floats2d, Ints1d

from ..text.passages import Passage, split_passages
from ..text.pieces import Numbers, PieceSequence
from ..text.scripts import is_unspaced
from .batches import Tok2Vec, split, token_rows
from .piece_encoder import (
    Begun,
    EncoderShim,
    Precision,
    begin_encoding,
    encoder_shims,
    piece_encoder,
)


@spacy.registry.architectures("spacy-absa.Transformer.v1")
def build_transformer(
    name: str,
    precision: Precision = "int8",
    rate_scale: float = 0.3,
    layer_decay: float = 0.8,
    word_dropout: float = 0.1,
    adapter_rank: int = 0,
    adapter_layers: int = 12,
) -> Tok2Vec:
    """A word gets the vector of its first piece; white space and markup get zeros."""
    adapter = {"adapter_rank": adapter_rank, "adapter_layers": adapter_layers}
    shim = EncoderShim(name, precision, adapter if adapter_rank else {}, rate_scale, layer_decay)
    return Model(
        "sentence_transformer",
        partial(_forward, word_dropout),
        init=_init,
        layers=[piece_encoder(shim)],
        dims={"nO": None},
        attrs={"begin": _begin},
    )


def _init(model: Tok2Vec, X: Any = None, Y: Any = None) -> None:
    model.layers[0].initialize()
    model.set_dim("nO", model.layers[0].get_dim("nO"))


class _Layout(NamedTuple):
    """The encoder's input, and the `places` of its output among the tokens of all Docs.

    One piece often covers several Chinese words. Reversing the vector of all but the first,
    the `inner` ones, tells the heads where such a word begins.
    """

    sequences: list[PieceSequence]
    places: Ints1d
    inner: Ints1d
    lengths: list[int]

    def by_doc(self, model: Tok2Vec, encoded: Floats2d) -> list[Floats2d]:
        vectors = model.ops.alloc2f(sum(self.lengths), encoded.shape[1])
        vectors[self.places] = encoded
        vectors[self.inner] = vectors[self.inner][:, ::-1]
        return split(vectors, self.lengths)


def _lay_out(model: Tok2Vec, docs: list[Doc], word_dropout: float | None = None) -> _Layout:
    """With a `word_dropout`, for training."""
    (shim,) = encoder_shims(model.layers[0])
    questions = {doc: shim.question_pieces(doc, word_dropout is not None) for doc in docs}
    passages = [passage for doc in docs for passage in split_passages(doc)]
    sequences, rows, inner = [], [], []
    for passage, passage_rows in zip(passages, token_rows(docs, passages), strict=True):
        core = slice(passage.core.start, passage.core.stop)
        sequence = shim.pieces.of_passage(passage)
        if word_dropout is not None and shim.cfg["mask_piece"] is not None:
            sequence = shim.pieces.hide_words(sequence, word_dropout, shim.cfg["mask_piece"])
        firsts, asked = sequence.wanted, sequence.followed_by(questions[passage.doc])
        sequences.append(PieceSequence(asked.pieces, asked.types, firsts[core]))
        rows += passage_rows[core]
        if len(set(firsts)) < len(firsts):
            inner += [passage_rows[i] for i in _inner_words(passage, firsts)]
    return _Layout(
        sequences, model.ops.asarray1i(rows), model.ops.asarray1i(inner), [*map(len, docs)]
    )


def _inner_words(passage: Passage, firsts: Numbers) -> Iterator[int]:
    has_letters = passage.doc.vocab.writing_system.get("has_letters", True)
    sharing = (i for i in passage.core if i and firsts[i] == firsts[i - 1])
    return (i for i in sharing if not has_letters or is_unspaced(passage.words.texts[i]))


def _begin(model: Tok2Vec, docs: list[Doc], begun: Begun) -> Callable[[], list[Floats2d]]:
    layout = _lay_out(model, docs)
    encoded = begin_encoding(model.layers[0], layout.sequences, begun)
    return lambda: layout.by_doc(model, encoded())


def _forward(
    word_dropout: float, model: Tok2Vec, docs: list[Doc], is_train: bool
) -> tuple[list[Floats2d], Callable[[list[Floats2d]], Any]]:
    layout = _lay_out(model, docs, word_dropout if is_train else None)
    encoded, backprop_encoder = model.layers[0](layout.sequences, is_train)

    def backprop(gradients: list[Floats2d]) -> Any:
        gradient = model.ops.xp.concatenate(gradients)
        gradient[layout.inner] = gradient[layout.inner][:, ::-1]
        return backprop_encoder(gradient[layout.places])

    return layout.by_doc(model, encoded), backprop
