"""`nn.iog.IOG` and `nn.tas_bert.TASBERTHeads` in prediction."""

from typing import Any

import numpy
import torch

from ..nn.iog import IOG
from .graph import Graph, Value
from .heads import array, linear

# ONNX orders an LSTM's gates input, output, forget, cell; torch input, forget, cell, output.
_GATES = [0, 3, 1, 2]


def iog_graph(module: IOG) -> Graph:
    """Words come first in its tensors, as the LSTM wants them."""
    g = Graph()
    vectors, rows = g.input("float32", 2), g.Transpose(g.input("int64", 2))
    starts, ends, implicit, aspects, polarities = (g.input("int64", 1) for _ in range(5))
    lengths, zeros = g.ReduceSum((rows >= 0).to("int64"), [0], keepdims=0), starts * 0
    positions = rows.positions(0).unsqueeze(1)
    in_target = ((positions >= starts) & (positions < ends)).to("int64")
    if isinstance(module.project, torch.nn.Linear):
        vectors = linear(vectors, module.project)
    words = vectors.take(rows)
    if module.conditioned:
        labels = g.Gather(array(module.aspect.weight), aspects)
        words += labels + g.Gather(array(module.polarity.weight), polarities)
        words += g.Gather(array(module.role.weight), in_target * (implicit + 1))
    stretches = {
        "inward": ((zeros, ends), (starts, lengths)),
        "outward": ((starts, lengths), (zeros, ends)),
        "global": ((zeros, lengths), (zeros, lengths)),
    }
    features = []
    for part in module.parts:
        forwards = _run(module.runs[f"{part}_forwards"], words, *stretches[part][0])
        backwards = _run(module.runs[f"{part}_backwards"], words, *stretches[part][1])
        if part == "global":
            features += [forwards, backwards]
        else:
            features.append((forwards + backwards) / (in_target + 1).to("float32").unsqueeze(2))
    emissions = g.Transpose(linear(g.Concat(*features, axis=2), module.emit), perm=[1, 0, 2])
    return g.returning(*_tag_scores(emissions, module.emit.out_features, module.decoder))


def _run(run: Any, words: Value, starts: Value, ends: Value) -> Value:
    """An LSTM's states over one stretch of each row, and zeros outside it."""
    g, lstm = words.graph, run.lstm
    positions, batch = words.positions(0).unsqueeze(1), words.positions(1)

    def shifted(values: Value, width: int, by: Value) -> Value:
        # What wraps around lies beyond the stretch, where the LSTM reads nothing and gives zeros.
        places = g.Mod(positions + by, words.size(0)) * words.size(1) + batch
        return values.reshape(-1, width).take(places)

    weight, recurrent, *biases = (
        array(it).reshape(4, -1, *it.shape[1:])[_GATES].reshape(1, *it.shape)
        for it in (lstm.weight_ih_l0, lstm.weight_hh_l0, lstm.bias_ih_l0, lstm.bias_hh_l0)
    )
    states = g.LSTM(
        shifted(words, lstm.input_size, starts),
        weight,
        recurrent,
        numpy.concatenate(biases, axis=1),
        (ends - starts).to("int32"),
        hidden_size=lstm.hidden_size,
        direction="reverse" if run.backwards else "forward",
    )
    return shifted(states, lstm.hidden_size, g.Neg(starts))


def tas_bert_graph(module: Any) -> Graph:
    g = Graph()
    states = g.input("float32", 2).take(g.input("int64", 2))
    answers, emissions = (
        linear(g.Tanh(linear(read, layers[0])), layers[2])
        for read, layers in (
            (states.take(0, 1), module.answer),
            (g.Slice(states, [1], [2**31], [1]), module.emit),
        )
    )
    scores = _tag_scores(emissions, module.emit[2].out_features, module.decoder)
    return g.returning(answers.take(1, 1) - answers.take(0, 1), *scores)


def _tag_scores(emissions: Value, tags: int, decoder: Any) -> list[Value]:
    _, *constants = decoder.scores(torch.zeros(0, 0, tags))
    return [emissions, *(emissions.graph.Identity(array(it)) for it in constants)]
