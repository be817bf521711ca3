"""The stretches of words that the models read at once."""

import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple

from spacy.attrs import IDX, SENT_START
from spacy.tokens import Doc, Span

from .emoji import has_emoji
from .sentences import Words, remembered, split_sentences

# Sizes are UTF-8 bytes, which bound the number of word pieces in any script.
MAX_WORD_CHARS = 30
_MAX_SENTENCE = 450
_RUN_ON_CORE = 160
_RUN_ON_MARGIN = 60

# The fields of a Passage after `doc`.
_Part = tuple[tuple[int, int], Words, range]


class Passage(NamedTuple):
    """A sentence or, where one runs on, a part of it with some overlap on each side.

    Positions index `words`. Every word lies in the `core` of one passage only.
    """

    doc: Doc
    sentence: tuple[int, int]
    words: Words
    core: range

    def span(self, start: int, end: int) -> Span:
        return Span(self.doc, self.words.tokens[start], self.words.tokens[end - 1] + 1)

    def trimmed_span(self, start: int, end: int) -> Span | None:
        """The span without punctuation at its ends, or None if nothing else is left."""
        while start < end and _is_punctuation(self.words.texts[start]):
            start += 1
        while start < end and _is_punctuation(self.words.texts[end - 1]):
            end -= 1
        return self.span(start, end) if start < end else None

    def target_span(self, start: int, end: int) -> Span | None:
        """The longest stretch without emoji, trimmed."""
        runs = groupby(range(start, end), lambda i: has_emoji(self.words.texts[i]))
        plain = max(([*run] for is_emoji, run in runs if not is_emoji), key=len, default=None)
        return self.trimmed_span(plain[0], plain[-1] + 1) if plain else None

    def positions(self, start_char: int, end_char: int) -> tuple[int, int] | None:
        """The words that these characters touch."""
        start = bisect_right(self.words.ends, start_char)
        end = bisect_left(self.words.starts, end_char)
        return (start, end) if start < end else None


def split_passages(doc: Doc) -> list[Passage]:
    """The passages of a Doc in text order, without those of nothing but punctuation."""
    return [Passage(doc, *part) for part in _parts(doc)]


@remembered(IDX, SENT_START)
def _parts(doc: Doc) -> list[_Part]:
    return [
        part
        for words in split_sentences(doc)
        if not all(map(_is_punctuation, words.texts))
        for part in _cut(words)
    ]


def touching(passages: list[Passage], start_char: int, end_char: int) -> range:
    """Which of one Doc's passages have some of these characters in their core."""
    first = bisect_right(passages, start_char, key=lambda it: it.words.ends[it.core.stop - 1])
    last = bisect_left(passages, end_char, first, key=lambda it: it.words.starts[it.core.start])
    return range(first, last)


def _is_punctuation(text: str) -> bool:
    return not text[0].isalnum() and all(
        char in "<>|~=`" or unicodedata.category(char)[0] in "PC" for char in text
    )


def _cut(words: Words) -> Iterator[_Part]:
    sentence = (words.tokens[0], words.tokens[-1] + 1)
    offsets = [0]
    # A character takes four bytes at most, so most sentences need no measuring.
    if 4 * (words.ends[-1] - words.starts[0]) + len(words) > _MAX_SENTENCE:
        sizes = (len(text[:MAX_WORD_CHARS].encode()) + 1 for text in words.texts)
        offsets = list(accumulate(sizes, initial=0))
    size = offsets[-1]
    if size <= _MAX_SENTENCE:
        yield sentence, words, range(len(words))
        return
    parts = -(-size // _RUN_ON_CORE)
    cuts = sorted({bisect_left(offsets, size * part // parts) for part in range(parts + 1)})
    for start, end in pairwise(cuts):
        left = bisect_left(offsets, offsets[start] - _RUN_ON_MARGIN)
        right = bisect_right(offsets, offsets[end] + _RUN_ON_MARGIN) - 1
        yield sentence, words[left:right], range(start - left, end - left)
