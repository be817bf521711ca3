"""Grouping passages by length, and finding their words among a batch's token vectors."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, chain, pairwise
from typing import Any, NamedTuple

import numpy
from spacy.tokens import Doc
from thinc.api import Model
from thinc.types import Floats2d

from ..text.passages import Passage

Tok2Vec = Model[list[Doc], list[Floats2d]]

_PADDING_STEP = 8
# Most targets, with the encoder's markers.
_UNPADDED = (3, 4)
_WORDS_A_PASS = 512


def by_length(
    lengths: Sequence[int], budget: int, most_padding: float = math.inf
) -> Iterator[list[int]]:
    """Groups of indices whose count times longest length stays within the budget."""
    group: list[int] = []
    total = 0
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        padded = len(group) * lengths[index]
        if group and (padded + lengths[index] > budget or padded - total > most_padding):
            yield group
            group, total = [], 0
        group.append(index)
        total += lengths[index]
    if group:
        yield group


def by_padded_length(lengths: Sequence[int], budget: int) -> Iterator[tuple[int, list[int]]]:
    """Groups of indices, each with the length to pad it to.

    Padding changes how sums are rounded, so an item's depends on its own length alone.
    """
    alike = defaultdict(list)
    for index, length in enumerate(lengths):
        alike[length if length in _UNPADDED else length + -length % _PADDING_STEP].append(index)
    # With the longest first, the threads finish together.
    for padded, indices in sorted(alike.items(), reverse=True):
        count = min(math.ceil(padded * len(indices) / budget), len(indices))
        yield from ((padded, indices[first::count]) for first in range(count))


def passes(
    vectors: Floats2d, rows: Sequence[Sequence[int]]
) -> Iterator[tuple[list[int], Floats2d, numpy.ndarray]]:
    """Groups of `rows` for a head to predict from.

    Each has its indices, its vectors end to end, and each word's place in those, -1 for padding.
    """
    for padded, group in by_padded_length([*map(len, rows)], _WORDS_A_PASS):
        is_word = numpy.arange(padded) < numpy.array([[len(rows[index])] for index in group])
        places = numpy.where(is_word, is_word.cumsum().reshape(is_word.shape) - 1, -1)
        yield group, vectors[[*chain.from_iterable(rows[index] for index in group)]], places


def pad(rows: Sequence[Sequence[Any]], filler: Any = -1) -> list[list[Any]]:
    longest = max(map(len, rows), default=0)
    return [[*row, *[filler] * (longest - len(row))] for row in rows]


class WordVectors(NamedTuple):
    """One vector for each token of the Docs, end to end, and each passage's rows in them."""

    vectors: Floats2d
    rows: list[list[int]]
    backprop: Callable[[Floats2d], Any]


def word_vectors(
    model: Model[Any, Any], docs: list[Doc], passages: list[Passage], is_train: bool
) -> WordVectors:
    """Run the `tok2vec` and `dropout` layers of the model."""
    per_doc, backprop_tok2vec = model.get_ref("tok2vec")(docs, is_train)
    joined = model.ops.xp.concatenate([vectors for vectors in per_doc if len(vectors)])
    vectors, backprop_dropout = model.get_ref("dropout")(joined, is_train)
    rows = token_rows(docs, passages)

    def backprop(gradient: Floats2d) -> Any:
        return backprop_tok2vec(split(backprop_dropout(gradient), [*map(len, docs)]))

    return WordVectors(vectors, rows, backprop)


def token_rows(docs: list[Doc], passages: list[Passage]) -> list[list[int]]:
    firsts = dict(zip(docs, accumulate(map(len, docs), initial=0), strict=False))
    offsets = (firsts[passage.doc] for passage in passages)
    return [
        [offset + token for token in passage.words.tokens]
        for offset, passage in zip(offsets, passages, strict=True)
    ]


def split(vectors: Floats2d, lengths: list[int]) -> list[Floats2d]:
    return [vectors[start:end] for start, end in pairwise(accumulate(lengths, initial=0))]


def tok2vec_width(tok2vec: Tok2Vec, docs: list[Doc]) -> int:
    tok2vec.initialize(X=docs)
    return tok2vec.maybe_get_dim("nO") or tok2vec.predict(docs)[0].shape[1]
