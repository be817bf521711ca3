"""The one-pass detector's logits as opinions.

The questions are settled in order: whether a sentence holds an opinion, of which polarity, about
what, and of which aspect. Doubt about a later one does not lower the score.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import numpy

from .calibration import sigmoid

# A span this unlikely still adds to a likelier one that it overlaps.
_LEAST_BOUNDARY = 0.02

_Span = tuple[int, int]


class Logits(NamedTuple):
    """A *slot* is what an opinion may be about: each sentence's implicit target, then `spans`.

    held: (sentences, polarities) the sentence holds such an opinion.
    targets: (sentences, start, length - 1) the span is a target.
    spans: (spans, 3) sentence, start and end of the likely targets.
    polarities: (slots, polarities) the slot has such an opinion, given that a span is a target.
    pairs: (slots, aspects, polarities) the same for each aspect.
    requests: (slots, polarities) that opinion asks for a change.
    """

    held: numpy.ndarray
    targets: numpy.ndarray
    spans: numpy.ndarray
    polarities: numpy.ndarray
    pairs: numpy.ndarray
    requests: numpy.ndarray


class Found(NamedTuple):
    passage: int
    target: _Span | None
    aspect: int
    polarity: int
    score: float
    request: bool | None = None
    is_given: bool = False


class _Target(NamedTuple):
    span: _Span | None
    slot: int
    chance: float


def decode(logits: Logits, floor: float) -> Iterator[Found]:
    """The opinions that score at least `floor`."""
    count = len(logits.held)
    held, polarities = sigmoid(logits.held), sigmoid(logits.polarities)
    # A target has some polarity.
    some = _any(polarities[count:], axis=1)[:, None] + 1e-12
    polarities[count:] = (_beside_the_likeliest(polarities[count:]) / some).clip(max=1)
    named = _named_targets(logits)
    targets = [[_Target(None, sentence, 1.0), *named[sentence]] for sentence in range(count)]
    places = [(row, column) for row, own in enumerate(targets) for column in range(len(own))]
    rows, columns = numpy.array(places).T
    spans, slots, shares = zip(*chain.from_iterable(targets), strict=True)
    chances = numpy.zeros((count, columns.max() + 2, held.shape[1]))
    chances[rows, columns] = polarities[[*slots]] * numpy.array(shares)[:, None]
    scores = _without_doubles(_settle(chances, held)[rows, columns])
    indices, kinds = (scores >= floor).nonzero()
    kept = numpy.array(slots)[indices]
    aspects = _aspects(logits.pairs[kept, :, kinds])
    opinions = (indices, kinds, scores[indices, kinds], logits.requests[kept, kinds] > 0)
    by_number = [*zip(*(column.tolist() for column in opinions), strict=True)]
    for number, aspect in numpy.argwhere(aspects).tolist():
        index, polarity, score, request = by_number[number]
        yield Found(places[index][0], spans[index], aspect, polarity, score, request)


def judge(logits: Logits, floor: float) -> Iterator[Found]:
    """The opinions about `spans` themselves, which need not be targets, nor be judged at all."""
    count = len(logits.held)
    chances = _beside_the_likeliest(sigmoid(logits.polarities[count:]))
    scores = _without_doubles(numpy.minimum(chances, sigmoid(logits.held)[logits.spans[:, 0]]))
    for index, polarity in numpy.argwhere(scores >= floor).tolist():
        sentence, start, end = logits.spans[index].tolist()
        aspect = int(logits.pairs[count + index, :, polarity].argmax())
        score, request = scores[index, polarity], logits.requests[count + index, polarity] > 0
        yield Found(sentence, (start, end), aspect, polarity, float(score), bool(request), True)


def _settle(chances: numpy.ndarray, held: numpy.ndarray) -> numpy.ndarray:
    """(sentences, targets, polarities) scores.

    A sentence's first target is the implicit one, and it is padded with some of no chance.
    """
    best, leaders = chances.max(1), chances.argmax(1)
    held = numpy.maximum((held + _any(chances, axis=1)) / 2, best)
    # A target is not lifted into a second polarity.
    favoured = numpy.take_along_axis(chances.argmax(2), leaders, axis=1)
    lifted = sentence, polarity = (favoured == numpy.arange(held.shape[1])).nonzero()
    scores = chances.copy()
    # What the sentence holds is about something: its likeliest target takes the doubt.
    scores[sentence, leaders[lifted], polarity] = held[lifted]
    # Doubt between named and implicit is one opinion, so the other reading gives that up.
    others = numpy.where(leaders, 0, 1 + chances[:, 1:].argmax(1))
    scores[sentence, others[lifted], polarity] -= (held - best)[lifted]
    beside = _beside_the_likeliest(held)[:, None]
    return numpy.asarray(scores.clip(min=0) * beside / (held[:, None] + 1e-12))


def _without_doubles(scores: numpy.ndarray) -> numpy.ndarray:
    """However low the threshold, a target's second polarity has to be likelier than not."""
    return numpy.where(_is_likeliest(scores) | (scores > 0.5), scores, 0)


def _is_likeliest(chances: numpy.ndarray) -> numpy.ndarray:
    return numpy.asarray(numpy.arange(chances.shape[-1]) == chances.argmax(-1)[..., None])


def _beside_the_likeliest(chances: numpy.ndarray) -> numpy.ndarray:
    """Each label's least possible chance, given that the likeliest holds. That keeps its own.

    Chances of 0.6 and 0.4 are doubt about one statement. Those of 0.9 and 0.8 are two.
    """
    top = chances.max(-1, keepdims=True)
    others = (chances + top - 1).clip(min=0) / (top + 1e-12)
    return numpy.where(_is_likeliest(chances), chances, others)


def _named_targets(logits: Logits) -> dict[int, list[_Target]]:
    """Each sentence's likeliest spans that do not overlap. Other boundaries add to their chance."""
    slots = {tuple(span): len(logits.held) + i for i, span in enumerate(logits.spans.tolist())}
    likely = logits.targets >= math.log(_LEAST_BOUNDARY / (1 - _LEAST_BOUNDARY))
    chances = sigmoid(logits.targets[likely])
    candidates = zip(chances.tolist(), numpy.argwhere(likely).tolist(), strict=True)
    named: dict[int, list[_Target]] = defaultdict(list)
    for chance, (sentence, start, extra) in sorted(candidates, reverse=True):
        end, kept = start + extra + 1, named[sentence]
        for index, target in enumerate(kept):
            if target.span and target.span[0] < end and start < target.span[1]:
                kept[index] = _Target(*target[:2], 1 - (1 - target.chance) * (1 - chance))
                break
        else:
            if slot := slots.get((sentence, start, end)):
                kept.append(_Target((start, end), slot, chance))
    return named


def _aspects(logits: numpy.ndarray) -> numpy.ndarray:
    """Which of the (opinions, aspects) hold.

    Doubt between two aspects is not two opinions: a second has to be likelier than not.
    """
    return numpy.asarray(_is_likeliest(logits) | (_beside_the_likeliest(sigmoid(logits)) > 0.5))


def _any(chances: numpy.ndarray, axis: int) -> numpy.ndarray:
    return numpy.asarray(1 - (1 - chances).prod(axis))
