"""`nn.one_pass.OnePass` in prediction. The vectors are those of `rows`, in their order."""

from typing import Any

import numpy

from ..nn.one_pass import LEAST_TARGET, OnePass
from ..nn.tagging import FORBIDDEN
from .graph import Graph, Value
from .heads import array, linear


def one_pass_graph(module: OnePass) -> Graph:
    g = Graph()
    vectors, rows, given = g.input("float32", 2), g.input("int64", 2), g.input("int64", 2)
    is_word = rows >= 0
    # Padding repeats the first word, which changes no maximum.
    words = vectors.take(g.Where(is_word, rows, rows.take([0], 1)))
    hidden = g.Where(is_word, 0.0, FORBIDDEN).unsqueeze(1)
    held, implicit = _sentence_cells(module.sentence_labels, words, hidden)
    targets = _targets(module, vectors, rows)
    spans = _spans(targets, given)
    named = _span_cells(module.span_labels, words, hidden, spans, held[1])
    slots = (g.Concat(*both, axis=0) for both in zip(implicit, named, strict=True))
    return g.returning(held[0], targets, spans, *slots)


def _cells(verdict: Any, features: Value, pairs: Value) -> tuple[Value, Value, Value]:
    """The logits of each polarity, of each pair, and of a request."""
    g = features.graph
    sureness, requests = (
        features @ weight.T + bias
        for weight, bias in zip(array(verdict.weight), array(verdict.bias), strict=True)
    )
    any_aspect = (pairs - g.LogSoftmax(pairs, axis=1)).take(0, 1)
    return any_aspect + sureness, pairs, requests


def _sentence_cells(labeller: Any, words: Value, hidden: Value) -> list[tuple[Value, Value, Value]]:
    g, (aspects, _, both) = words.graph, labeller.pair.shape
    attention = g.Transpose(words @ array(labeller.queries).T, perm=[0, 2, 1])
    pooled = g.Softmax(attention + hidden) @ words
    weight = array(labeller.pair) + array(labeller.polarity.weight).T
    weight += array(labeller.aspects).transpose(1, 2, 0).repeat(both // 2, axis=2)
    # A stack of one matrix would be multiplied in a way that depends on the number of rows.
    pairs = pooled.unsqueeze(2) @ (weight if aspects > 1 else weight[0])
    pairs = pairs.reshape(0, 0, both) + (array(labeller.bias) + array(labeller.polarity.bias))
    held, implicit = (pairs.take(half, 2) for half in numpy.arange(both).reshape(2, -1))
    implicit += linear(g.ReduceMax(words, [1]), labeller.unnamed)
    features = g.MatMul(numpy.full(aspects, 1 / aspects), pooled)
    return [
        _cells(it, features, own)
        for it, own in zip(labeller.verdict, (held, implicit), strict=True)
    ]


def _targets(module: OnePass, vectors: Value, rows: Value) -> Value:
    g, scorer = rows.graph, module.targets
    longest, width = scorer.length.weight.shape
    opening, closing, inner = (
        vectors @ weight.T for weight in array(scorer.project.weight).reshape(3, width, -1)
    )
    biases = array(scorer.project.bias).reshape(3, width).sum(0) + array(scorer.length.weight)
    weight, total, columns = array(scorer.score.weight).T, inner, []
    # Taken one length at a time, the spans stay in the processor's cache.
    for extra, bias in enumerate(biases):
        last = g.Min(vectors.positions(0) + extra, vectors.size(0) - 1)
        total = total + inner.take(last) if extra else total
        features = total * (1 / (extra + 1)) + opening + closing.take(last)
        # relu(x + b) is max(x, -b) + b.
        columns.append(g.Max(features, -bias) @ weight)
    logits = g.Concat(*columns, axis=1) + ((biases @ weight)[:, 0] + array(scorer.score.bias))
    lengths = g.ReduceSum((rows >= 0).to("int64"), [1]).unsqueeze(2) * int(module.has_targets)
    ends = rows.positions(1).unsqueeze(1) + numpy.arange(longest)
    return g.Where(ends < lengths, logits.take(rows), FORBIDDEN)


def _spans(targets: Value, given: Value) -> Value:
    """The given ones or, if there are none, the likely targets."""
    g = targets.graph
    is_likely = g.Sigmoid(g.ReduceMax(targets, [2], keepdims=0)) >= LEAST_TARGET
    is_likely &= given.size(0) < 1
    starts = g.Transpose(g.NonZero(is_likely))
    extras = g.Compress(g.ArgMax(targets, axis=2).reshape(-1, 1), is_likely.reshape(-1), axis=0)
    return g.Concat(given, g.Concat(starts, starts.take([1], 1) + extras + 1, axis=1), axis=0)


def _span_cells(
    labeller: Any, words: Value, hidden: Value, spans: Value, held_pairs: Value
) -> tuple[Value, Value, Value]:
    g, (aspects, width) = spans.graph, labeller.aspects.shape
    polarities = labeller.polarity.out_features
    sentence, start, end = spans.take(0, 1), spans.take([[1]], 1), spans.take([[2]], 1)
    positions, words = words.positions(1), words.take(sentence)
    inside = (positions >= start) & (positions < end)
    target = inside.to("float32") / (end - start).to("float32") @ words
    attention = g.FusedMatMul(linear(target, labeller.query), words, transB=1, alpha=width**-0.5)
    context = g.Softmax(attention + hidden.take(sentence)) @ words
    features = (target + linear(context, labeller.context)).reshape(0, width)
    weight = array(labeller.pair.weight).reshape(aspects, polarities, width)
    weight += array(labeller.aspects)[:, None] + array(labeller.polarity.weight)
    bias = array(labeller.pair.bias).reshape(aspects, polarities) + array(labeller.polarity.bias)
    pairs = (features @ weight.reshape(-1, width).T).reshape(0, aspects, polarities) + bias
    return _cells(labeller.verdict, features, pairs + (held_pairs.take(sentence) + 3.0) / 2.0)
