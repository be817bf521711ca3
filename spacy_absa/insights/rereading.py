"""Which opinions are read again in their sentences. For all, it would take as long as `analyze`."""

import zlib
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from .survey import Mention, Review, Stretch
from .themes import OVERALL

_FEWEST_SENTENCES, _SHARE_OF_SENTENCES = 2000, 0.08
# Characters. What runs on for longer would cost as much to read as many sentences.
_LONGEST_SENTENCE = 600


class Quote(NamedTuple):
    """An opinion in its sentence, from whose start the offsets count."""

    sentence: str
    target_at: Stretch | None
    words_at: Stretch | None
    aspect: str | None
    polarity: str | None


Read = Callable[[Sequence[Quote]], np.ndarray]


def reread_doubtful(
    mentions: Sequence[Mention], reviews: Sequence[Review], read: Read, certainties: np.ndarray
) -> dict[int, np.ndarray]:
    """The topics of the opinions in some sentences: complaints first, and the doubtful first.

    Only its wording decides whether a sentence is read. A choice that went with the date, group,
    rating or row would move opinions between themes there alone, and look like a change or a cost.
    """
    quotes = [_quote(mention, reviews[mention.review].text) for mention in mentions]
    ranks: dict[str, tuple[bool, bool, float, int]] = {}
    for quote, certainty in zip(quotes, certainties.round(3).tolist(), strict=True):
        if quote:
            lot = zlib.crc32(quote.sentence.encode())
            rank = quote.aspect == OVERALL, quote.polarity != "negative", certainty, lot
            ranks[quote.sentence] = min(rank, ranks.get(quote.sentence, rank))
    count = max(_FEWEST_SENTENCES, int(_SHARE_OF_SENTENCES * len(ranks)))
    sentences = set(sorted(ranks, key=ranks.__getitem__)[:count])
    chosen = {at: quote for at, quote in enumerate(quotes) if quote and quote.sentence in sentences}
    return dict(zip(chosen, read([*chosen.values()]), strict=True)) if chosen else {}


def _quote(mention: Mention, text: str) -> Quote | None:
    start, end = mention.sentence_at or (0, len(text))
    if end - start > _LONGEST_SENTENCE or not any(map(str.isalpha, text[start:end])):
        return None
    target, words = (
        it and (it[0] - start, it[1] - start)
        for it in (mention.target_at, min(mention.words_at, default=None))
    )
    # Half an emoji cannot be tokenized.
    sentence = text[start:end].encode(errors="replace").decode()
    return Quote(sentence, target, words, mention.aspect, mention.polarity)
