"""Spans as tags, and the best tags for a row of words."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy

OUTSIDE, BEGIN, INSIDE = range(3)
# In the TO scheme every word of a span has the tag BEGIN.
TAG_COUNTS = {"BIO": 3, "TO": 2}

_SPAN_PATTERNS = {"BIO": re.compile(b"[\x01\x02]\x02*"), "TO": re.compile(b"\x01+")}


class TagScores(NamedTuple):
    """emissions: (batch, words, tags). transitions: (tags, tags), from and to."""

    emissions: numpy.ndarray
    first: numpy.ndarray
    transitions: numpy.ndarray
    last: numpy.ndarray


def spans_to_tags(spans: Iterable[tuple[int, int]], length: int, scheme: str = "BIO") -> list[int]:
    """Of two spans that overlap, the earlier one is kept."""
    tags = [OUTSIDE] * length
    for start, end in sorted(spans):
        if tags[start] == OUTSIDE:
            tags[start:end] = [BEGIN] + [INSIDE if scheme == "BIO" else BEGIN] * (end - start - 1)
    return tags


def tags_to_spans(tags: Sequence[int], scheme: str = "BIO") -> list[tuple[int, int]]:
    return [match.span() for match in _SPAN_PATTERNS[scheme].finditer(bytes(tags))]


def joined(parts: Sequence[TagScores]) -> TagScores:
    """One model's scores for several batches, as one batch."""
    longest = max(part.emissions.shape[1] for part in parts)
    padded = (
        numpy.pad(it.emissions, [(0, 0), (0, longest - it.emissions.shape[1]), (0, 0)])
        for it in parts
    )
    return parts[0]._replace(emissions=numpy.concatenate([*padded]))


def viterbi(scores: TagScores, lengths: Sequence[int]) -> list[list[int]]:
    """The tags of each row's best path. A row has at least one word."""
    emissions, first, transitions, last = scores
    going_on = numpy.arange(emissions.shape[1]) < numpy.array(lengths)[:, None]
    totals = first + emissions[:, 0]
    pointers = []
    for word in range(1, emissions.shape[1]):
        paths, goes_on = totals[:, :, None] + transitions, going_on[:, word, None]
        totals = numpy.where(goes_on, paths.max(1) + emissions[:, word], totals)
        pointers.append(numpy.where(goes_on, paths.argmax(1), numpy.arange(len(first))))
    path = [(totals + last).argmax(1)]
    for previous in reversed(pointers):
        path.append(previous[numpy.arange(len(previous)), path[-1]])
    rows = numpy.stack(path[::-1], axis=1).tolist()
    return [row[:length] for row, length in zip(rows, lengths, strict=True)]
