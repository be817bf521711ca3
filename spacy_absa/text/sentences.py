"""Where the sentences of a Doc are, and which of its tokens are words."""

import re
import threading
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import TypeVar
from weakref import WeakKeyDictionary

from spacy.attrs import IDX, LENGTH, ORTH, SENT_START, SPACY
from spacy.pipeline import Sentencizer
from spacy.tokens import Doc

_MARKUP = re.compile(
    r"""</?[A-Za-z]\w{0,9}(?:\s+[\w-]+=(?:"[^"<>]*"|'[^'<>]*'|[^\s<>]+))*\s*/?>|&#?\w{2,6};"""
)
_LINE_BREAK = re.compile(r"[\n\r\u2028\u2029]|</?(?:br|p|li|div)\b", re.IGNORECASE)
_TERMINATORS = "".join(Sentencizer.default_punct_chars)
_CLOSERS = "\"'”’»)]}）」』,;"

_MOST_REMEMBERED = 2000
_T = TypeVar("_T")
_texts: WeakKeyDictionary[Doc, str] = WeakKeyDictionary()


@dataclass(slots=True)
class Words:
    """Tokens that are neither white space nor markup: their numbers, offsets and texts.

    They are columns, which the garbage collector passes over. An object for each word would
    set off more full collections, each of which stops all threads.
    """

    tokens: tuple[int, ...]
    starts: tuple[int, ...]
    ends: tuple[int, ...]
    texts: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.tokens)

    def __getitem__(self, part: slice) -> "Words":
        return Words(self.tokens[part], self.starts[part], self.ends[part], self.texts[part])


def text_of(doc: Doc) -> str:
    """`doc.text`, which spaCy joins anew each time, from a Token object for each token."""
    # An empty Doc may still be filled by `from_bytes`.
    if not (text := _texts.get(doc)):
        strings, tokens = doc.vocab.strings, doc.to_array([ORTH, SPACY]).tolist()
        text = _texts[doc] = "".join([strings[word] + " " * space for word, space in tokens])
    return text


def split_sentences(doc: Doc) -> list[Words]:
    """The words of each sentence. A line break always ends one.

    Boundaries that the Doc already has are kept; otherwise punctuation decides.
    """
    if not len(doc):
        return []
    starts = None
    if doc.has_annotation("SENT_START"):
        starts = (doc.to_array(SENT_START) == 1).nonzero()[0].tolist()
    sentences: list[Words] = []
    for line in _lines(doc):
        sentences += _split_by_rule(line) if starts is None else _split_at(line, starts)
    return sentences


def remembered(*attributes: int) -> Callable[[Callable[[Doc], _T]], Callable[[Doc], _T]]:
    """Keeps a function's result for each recent Doc, until these token attributes change.

    Every component asks the same of a Doc. A result must not refer to it, or it is never freed.
    """

    def decorate(function: Callable[[Doc], _T]) -> Callable[[Doc], _T]:
        recent = threading.local()

        def recall(doc: Doc) -> _T:
            if not 0 < len(getattr(recent, "results", ())) < _MOST_REMEMBERED:
                recent.results = WeakKeyDictionary()
            stamp = doc.to_array(list(attributes)).tobytes()
            seen: tuple[bytes, _T] | None = recent.results.get(doc)
            if seen is None or seen[0] != stamp:
                seen = recent.results[doc] = (stamp, function(doc))
            return seen[1]

        return recall

    return decorate


@remembered(IDX)
def _lines(doc: Doc) -> list[Words]:
    text = text_of(doc)
    visible = _MARKUP.sub(lambda tag: " " * len(tag[0]), text)
    rows = [
        (token, start, start + length, text[start : start + length])
        for token, (start, length) in enumerate(doc.to_array([IDX, LENGTH]).tolist())
        if not visible[start : start + length].isspace()
    ]
    if not rows:
        return []
    words = Words(*zip(*rows, strict=True))
    if len(words) == len(doc):
        return [words]
    breaks = [
        i
        for i, (last, token) in enumerate(pairwise(words.tokens), 1)
        if last < token - 1 and _LINE_BREAK.search(text, words.ends[i - 1], words.starts[i])
    ]
    return [words[first:end] for first, end in pairwise([0, *breaks, len(words)])]


def _split_at(line: Words, starts: list[int]) -> Iterator[Words]:
    """`starts` are the tokens that begin the Doc's sentences."""
    first, tokens = 0, line.tokens
    for token in starts[bisect_right(starts, tokens[0]) : bisect_right(starts, tokens[-1])]:
        if (i := bisect_left(tokens, token, first)) > first:
            yield line[first:i]
            first = i
    yield line[first:]


def _split_by_rule(line: Words) -> Iterator[Words]:
    first = 0
    ending = ""
    for i, text in enumerate(line.texts):
        if not text.strip(_TERMINATORS):
            ending += text
        elif ending and not _closes(line, i):
            # An ellipsis is a pause: "The fish... well, it was off."
            if ending == "." or ending.strip("."):
                yield line[first:i]
                first = i
            ending = ""
    yield line[first:]


def _closes(line: Words, i: int) -> bool:
    """Whether this is a quote or bracket that belongs to the words before it."""
    leans_right = line.ends[i - 1] < line.starts[i] and (
        i + 1 < len(line) and line.ends[i] == line.starts[i + 1]
    )
    return line.texts[i] in _CLOSERS and not leans_right
