"""`Opinion`, `doc._.opinions` and `span._.opinions`."""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from spacy.tokens import Doc, Span

from ..data.record import Label, PlacedText
from ..text.sentences import split_sentences, text_of
from . import storage

_LABEL = str | None


@dataclass(frozen=True, eq=False)
class Opinion(dict[str, Any]):
    """What is talked about, how the writer feels about it, and in which words.

    Opinions compare by offsets and text, so they equal their copies in a restored Doc.
    Each is also the dict that `to_dict` gives, because `Doc.to_json` hands them out as they are.
    """

    target: Span | None = None
    aspect: str | None = None
    polarity: str | None = None
    opinion_words: tuple[Span, ...] = ()
    sent: Span | None = None
    score: float | None = None
    request: bool | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "opinion_words", tuple(self.opinion_words))
        for span in _spans(self):
            if not (isinstance(span, Span) and len(span)):
                raise TypeError(
                    "An Opinion takes Spans that are not empty, as in "
                    "Opinion(target=doc[1:2], opinion_words=[doc[3:4]])."
                )
        if not (isinstance(self.aspect, _LABEL) and isinstance(self.polarity, _LABEL)):
            raise TypeError("An Opinion's aspect and polarity are strings or None.")
        if not isinstance(self.request, bool | None):
            raise TypeError("An Opinion's request is True, False or None.")
        if self.score is not None:
            if not 0 <= self.score <= 1:
                raise ValueError(f"An Opinion's score lies in 0..1, not {self.score}.")
            object.__setattr__(self, "score", float(self.score))
        self.update(self.to_dict())

    def to_dict(self) -> Label:
        """The opinion as in the opinions format."""
        label: Label = {
            "target": None if self.target is None else placed_span(self.target),
            "aspect": self.aspect,
            "polarity": self.polarity,
            "opinion_words": [*map(placed_span, self.opinion_words)],
        }
        if self.request is not None:
            label["request"] = self.request
        if self.sent is not None:
            label["sentence"] = {"start": self.sent.start_char, "end": self.sent.end_char}
        if self.score is not None:
            label["score"] = self.score
        return label

    def _identity(self) -> tuple[Any, ...]:
        # Where there is a span, the sentence follows from it.
        sent = None if self.target or self.opinion_words else self.sent
        places = [
            span and (span.start_char, span.text)
            for span in (self.target, sent, *self.opinion_words)
        ]
        return (self.aspect, self.polarity, self.score, self.request, *places)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Opinion) and self._identity() == other._identity()

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(self._identity())


def placed_span(span: Span) -> PlacedText:
    start, end = span.start_char, span.end_char
    return {"start": start, "end": end, "text": text_of(span.doc)[start:end]}


def has_opinions_set(doc: Doc) -> bool:
    """Whether `doc._.opinions` was assigned, if only with an empty list."""
    return not len(doc) or any(True for _ in storage.read(storage.OPINIONS, doc))


def get_opinions(doc: Doc) -> tuple[Opinion, ...]:
    return tuple(sorted(_read(doc), key=_text_order))


def set_opinions(doc: Doc, opinions: Iterable[Opinion]) -> None:
    opinions = [
        _from_json(doc, it) if type(it) is dict and "sentence" in it else it for it in opinions
    ]
    for opinion in opinions:
        if not isinstance(opinion, Opinion):
            raise TypeError(f"doc._.opinions takes Opinion objects, not {type(opinion).__name__}.")
        if any(span.doc is not doc for span in _spans(opinion)):
            raise ValueError("An Opinion's spans must belong to the Doc that it is assigned to.")
    if opinions and not len(doc):
        raise ValueError("An empty Doc cannot hold opinions.")
    by_sentence = defaultdict(list)
    for opinion, sent in _with_sentences(doc, opinions):
        by_sentence[sent.start, sent.end].append(_pack(opinion, sent.start_char))
    storage.clear(storage.OPINIONS, doc)
    storage.clear(storage.GOLD, doc)
    if len(doc) and not opinions:
        storage.write(storage.OPINIONS, doc[:], [])
    for (start, end), packed in by_sentence.items():
        storage.write(storage.OPINIONS, doc[start:end], tuple(packed))


def _from_json(doc: Doc, label: dict[str, Any]) -> Opinion:
    """`Doc.from_json` assigns what `Doc.to_json` wrote."""

    def span(place: dict[str, int]) -> Span:
        if (found := storage.char_span(doc, place["start"], place["end"])) is None:
            raise ValueError(f"{place} lies outside the Doc that it is assigned to.")
        return found

    return Opinion(
        target=span(label["target"]) if label.get("target") else None,
        opinion_words=tuple(map(span, label.get("opinion_words", ()))),
        sent=span(label["sentence"]),
        **{name: label.get(name) for name in ("aspect", "polarity", "score", "request")},
    )


def _get_span_opinions(span: Span) -> tuple[Opinion, ...]:
    def inside(opinion: Opinion) -> bool:
        anchor = opinion.target or opinion.sent
        return anchor is not None and span.start <= anchor.start and anchor.end <= span.end

    return tuple(sorted(filter(inside, _read(span.doc, span)), key=_text_order))


def _spans(opinion: Opinion) -> list[Span]:
    optional = [span for span in (opinion.target, opinion.sent) if span is not None]
    return [*optional, *opinion.opinion_words]


def _text_order(opinion: Opinion) -> tuple[int, float]:
    """An implicit opinion comes last in its sentence."""
    if opinion.target:
        return opinion.target.start, opinion.target.end
    assert opinion.sent is not None
    return opinion.sent.end - 1, math.inf


def _with_sentences(doc: Doc, opinions: list[Opinion]) -> Iterator[tuple[Opinion, Span]]:
    sentences = split_sentences(doc) if any(op.sent is None for op in opinions) else []

    def sentence_at(token: int) -> tuple[int, int]:
        words = sentences[max(bisect_right(sentences, token, key=lambda it: it.tokens[0]) - 1, 0)]
        return min(words.tokens[0], token), max(words.tokens[-1], token) + 1

    for opinion in opinions:
        anchor = opinion.target or next(iter(opinion.opinion_words), None)
        if opinion.sent is not None:
            yield opinion, opinion.sent
        elif anchor is None or not sentences:
            yield opinion, doc[:]
        else:
            yield opinion, doc[sentence_at(anchor.start)[0] : sentence_at(anchor.end - 1)[1]]


def _pack(opinion: Opinion, origin: int) -> dict[str, Any]:
    def offsets(span: Span) -> tuple[int, int]:
        return span.start_char - origin, span.end_char - origin

    return {
        "target": opinion.target and offsets(opinion.target),
        "aspect": opinion.aspect,
        "polarity": opinion.polarity,
        "words": tuple(map(offsets, opinion.opinion_words)),
        "score": opinion.score,
        "request": opinion.request,
    }


def _read(doc: Doc, within: Span | None = None) -> Iterator[Opinion]:
    for origin, sent, packed_opinions in storage.read(storage.OPINIONS, doc, within):
        for packed in packed_opinions:
            target, *words = (
                offsets and storage.char_span(doc, origin + offsets[0], origin + offsets[1])
                for offsets in (packed["target"], *packed["words"])
            )
            yield Opinion(
                target=target,
                aspect=packed["aspect"],
                polarity=packed["polarity"],
                # Words in another sentence are gone once this one is cut out of its Doc.
                opinion_words=tuple(filter(None, words)),
                sent=sent,
                score=packed["score"],
                request=packed.get("request"),
            )


Doc.set_extension("opinions", getter=get_opinions, setter=set_opinions, force=True)
Span.set_extension("opinions", getter=_get_span_opinions, force=True)
