"""`nn.topics.Topics` in prediction."""

from functools import lru_cache
from typing import Any

import numpy

from ..nn.tagging import FORBIDDEN
from ..nn.topics import LEAST_LIKENESS, Lines
from .graph import Graph
from .heads import array, linear
from .running import Session


def topics_graph(module: Any) -> Graph:
    g, width = Graph(), module.query.in_features
    vectors, rows = g.input("float32", 2), g.input("int64", 2)
    starts, ends, aspects, polarities = (g.input("int64", 1).unsqueeze(1, 2) for _ in range(4))
    words, is_word, positions = vectors.take(rows), (rows >= 0).unsqueeze(1), rows.positions(1)
    shares = g.Concat((positions >= starts) & (positions < ends), is_word, axis=1).to("float32")
    means = shares / g.Max(g.ReduceSum(shares, [2]), 1.0) @ words
    labels = g.Gather(array(module.aspect.weight), aspects)
    labels += g.Gather(array(module.polarity.weight), polarities)
    target = means.take([0], 1) + labels.reshape(0, 1, width)
    queries = linear(target, module.query).reshape(0, -1, width)
    attention = g.FusedMatMul(queries, words, transB=1, alpha=width**-0.5)
    views = g.Softmax(g.Where(is_word, attention, FORBIDDEN)) @ words
    joined = g.Concat(target, means.take([1], 1), views, axis=1).reshape(0, -1)
    hidden = g.BiasGelu(joined @ array(module.hidden[0].weight).T, array(module.hidden[0].bias))
    topics = (linear(joined, module.direct) + linear(hidden, module.hidden[2])).unsqueeze(1)
    lengths = g.Sqrt(g.FusedMatMul(topics, topics, transB=1))
    return g.returning((topics / g.Max(lengths, 1e-12)).reshape(0, -1))


@lru_cache(maxsize=4)
def matcher(lines: Lines) -> Session:
    """From opinions to the aspect that `match` finds likeliest for each."""
    g, owners = Graph(), array(lines.owners)
    opinions, width = g.input("float32", 2), lines.vectors.shape[1]
    likeness = g.Slice(opinions, [width], [2 * width], [1]) @ array(lines.vectors).T
    logits = opinions @ array(lines.slopes).T + array(lines.offsets)
    logits += g.Relu(likeness - LEAST_LIKENESS) * array(lines.pulls)
    owned = (owners[:, None] == numpy.arange(owners.max() + 1)).astype("float32")
    return Session(g.returning(g.ArgMax(g.Softmax(logits) @ owned, axis=1, keepdims=0)))
