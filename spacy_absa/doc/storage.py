"""Plain values kept on stretches of a Doc's text.

They sit in `user_data` under the key of a Span extension, because spaCy shifts such keys in
`Doc.from_docs` and `Span.as_doc`. It also carries over keys that no longer fit, so each value
has a checksum of its text.
"""

import zlib
from collections.abc import Iterator
from typing import Any

from spacy.tokens import Doc, Span

from ..text.sentences import text_of

OPINIONS = "spacy_absa_opinions"
GOLD = "spacy_absa_gold"
ROW = "spacy_absa_row"


for _name in (OPINIONS, GOLD, ROW):
    Span.set_extension(_name, default=None, force=True)


def char_span(doc: Doc, start: int, end: int) -> Span | None:
    """The tokens that these characters touch, or None if they lie outside the Doc."""
    if not 0 <= start < end <= len(text_of(doc)):
        return None
    return doc.char_span(start, end, alignment_mode="expand") or None


def write(name: str, span: Span, value: Any) -> None:
    text = text_of(span.doc)[span.start_char : span.end_char]
    key = ("._.", name, span.start_char, span.end_char)
    _user_data(span.doc)[key] = {"checksum": zlib.crc32(text.encode()), "value": value}


def read(name: str, doc: Doc, within: Span | None = None) -> Iterator[tuple[int, Span, Any]]:
    """The first character, the span and the value of each entry whose text is unchanged."""
    for key in _keys(name, doc):
        _, _, start, end = key
        if within is not None and (end <= within.start_char or start >= within.end_char):
            continue
        entry = _user_data(doc)[key]
        span = char_span(doc, start, end)
        if entry is None or span is None:
            continue
        if zlib.crc32(text_of(doc)[start:end].encode()) == entry["checksum"]:
            yield start, span, entry["value"]


def read_whole(name: str, doc: Doc) -> Any:
    """The value that was written for the whole Doc, or None."""
    return next((value for _, span, value in read(name, doc) if len(span) == len(doc)), None)


def clear(name: str, doc: Doc) -> None:
    for key in _keys(name, doc):
        del _user_data(doc)[key]


def _user_data(doc: Doc) -> dict[Any, Any]:
    return doc.user_data


def _keys(name: str, doc: Doc) -> list[tuple[str, str, int, int]]:
    return [key for key in _user_data(doc) if isinstance(key, tuple) and key[:2] == ("._.", name)]
