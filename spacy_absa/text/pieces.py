"""Word pieces for passages, with the piece that each word starts at."""

import unicodedata
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy
from tokenizers import Tokenizer

from .emoji import spell_emoji
from .passages import MAX_WORD_CHARS, Passage
from .sentences import Words

# Room for the markers and for a question after the passage.
_RESERVED = 32
_LONGEST_QUESTION = 300
_MOST_KEPT, _LONGEST_KEPT = 4096, 4

# Tuples, which can be keys and cost the garbage collector nothing.
Numbers = tuple[int, ...]


class PieceSequence(NamedTuple):
    """One input of the encoder. `wanted` are the pieces whose vectors are asked for."""

    pieces: Numbers
    types: Numbers
    wanted: Numbers

    def followed_by(self, other: "PieceSequence") -> "PieceSequence":
        return PieceSequence(self.pieces + other.pieces, self.types + other.types, self.wanted)


class Pieces:
    def __init__(self, tokenizer_json: str, limit: int) -> None:
        self.json, self._limit = tokenizer_json, limit
        self._tokenizer = Tokenizer.from_str(tokenizer_json)
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        # Otherwise "[SEP]" in a review would be obeyed.
        self._tokenizer.encode_special_tokens = True
        single = self._tokenizer.encode("a")
        ordinary = [i for i, part in enumerate(single.sequence_ids) if part == 0]
        self._opening, self._closing = single.ids[: ordinary[0]], single.ids[ordinary[-1] + 1 :]
        self._recall = lru_cache(_MOST_KEPT)(self._of_run)

    def __reduce__(self) -> tuple[type["Pieces"], tuple[str, int]]:
        return Pieces, (self.json, self._limit)

    def of_passage(self, passage: Passage) -> PieceSequence:
        """The passage between the encoder's markers; `wanted` has one piece for each word."""
        pieces, wanted = [*self._opening], []
        for run in _runs(passage.words):
            ids, firsts = self._recall(run) if len(run) <= _LONGEST_KEPT else self._of_run(run)
            for first in firsts:
                wanted.append(len(pieces) + first)
            pieces += ids
        # Passages are sized to fit, so this only guards against text that normalises to far more.
        pieces[len(self._opening) + self._limit - _RESERVED :] = self._closing
        if wanted[-1] >= len(pieces):
            wanted = [min(first, len(pieces) - 1) for first in wanted]
        return PieceSequence(tuple(pieces), (0,) * len(pieces), tuple(wanted))

    def of_phrase(self, text: str) -> PieceSequence:
        """The text between the encoder's markers, with every piece wanted."""
        inner = self._tokenizer.encode(spell_emoji(text), add_special_tokens=False).ids
        pieces = (*self._opening, *inner[: self._limit - _RESERVED], *self._closing)
        return PieceSequence(pieces, (0,) * len(pieces), tuple(range(len(pieces))))

    def _of_run(self, run: tuple[str, ...]) -> tuple[Numbers, Numbers]:
        """Its pieces, and the one that each word starts at."""
        texts = [spell_emoji(unicodedata.normalize("NFC", word)) for word in run]
        encoding = self._tokenizer.encode("".join(texts), add_special_tokens=False)
        ends = [end for _, end in encoding.offsets]
        starts = accumulate(map(len, texts), initial=0)
        return tuple(encoding.ids), tuple(
            bisect_right(ends, start + text.startswith(" "))
            for start, text in zip(starts, texts, strict=False)
        )

    def hide_words(self, passage: PieceSequence, rate: float, mask_piece: int) -> PieceSequence:
        """Mask some words, so that targets are learned from their context and not by heart."""
        pieces = list(passage.pieces)
        for start, end in pairwise([*passage.wanted, len(pieces) - len(self._closing)]):
            if numpy.random.random() < rate:
                pieces[start:end] = [mask_piece] * (end - start)
        return passage._replace(pieces=tuple(pieces))

    def of_question(self, text: str) -> PieceSequence:
        """What follows the first sequence's closing marker when `text` is the second of a pair."""
        first_length = len(self._tokenizer.encode("a").ids)
        pair = self._tokenizer.encode("a", spell_emoji(text[:_LONGEST_QUESTION]))
        end = first_length + _RESERVED - len(self._opening + self._closing)
        second = slice(first_length, end)
        return PieceSequence(tuple(pair.ids[second]), tuple(pair.type_ids[second]), ())


def _runs(words: Words) -> Iterator[tuple[str, ...]]:
    """Words with their leading spaces, parted where no piece can reach across.

    That is at a space between ASCII words. Most such runs have been seen before.
    """
    run: tuple[str, ...] = ()
    last_end = -1
    for start, end, text in zip(words.starts, words.ends, words.texts, strict=True):
        if start == last_end:
            run += (text[:MAX_WORD_CHARS],)
        else:
            if run and text.isascii() and run[-1].isascii():
                yield run
                run = ()
            run += (" " + text[:MAX_WORD_CHARS],)
        last_end = end
    yield run
