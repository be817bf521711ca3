"""A seeded sample of the texts, drawn in one pass and in bounded memory."""

import heapq
import random
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from ..data.record import Row

# About 12,000 sentences.
_CHARACTERS = 1_000_000
# So that neither a few long texts nor a host of one-word answers make up the sample.
_SHORTEST, _LONGEST = 100, 50_000


class Sample(NamedTuple):
    """`rows` are in the input's order. `total` counts all that are not blank."""

    rows: list[Row]
    total: int


def draw_sample(rows: Iterable[Row], seed: int = 0, characters: int = _CHARACTERS) -> Sample:
    """Each row draws a lot, and the highest lots are kept."""
    chance = random.Random(seed)
    kept: list[tuple[float, int, Row]] = []
    total, size, highest_dropped = 0, 0, -1.0
    for row in rows:
        text = row.record["text"][:_LONGEST]
        if not (row.problem or text.strip()):
            continue
        total += 1
        if (lot := chance.random()) > highest_dropped:
            cut = replace(row, record=row.record | {"text": text, "meta": {}})
            heapq.heappush(kept, (lot, total, cut))
            size += _size(cut)
        while size > characters:
            highest_dropped, _, dropped = heapq.heappop(kept)
            size -= _size(dropped)
    return Sample([row for _, _, row in sorted(kept, key=lambda it: it[1])], total)


def _size(row: Row) -> int:
    return max(_SHORTEST, len(row.record["text"]))
