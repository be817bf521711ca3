"""The record that every reader yields and every writer takes: one line of the opinions format."""

from dataclasses import dataclass, field
from typing import Any, TypedDict


class Offsets(TypedDict):
    start: int
    end: int


class PlacedText(Offsets):
    text: str


TextSpan = PlacedText | str


class Label(TypedDict, total=False):
    """One opinion. A missing key means "not annotated"; `target: None` is implicit."""

    target: TextSpan | None
    aspect: str | None
    polarity: str | None
    opinion_words: list[TextSpan]
    request: bool
    sentence: Offsets
    score: float


class Record(TypedDict, total=False):
    id: Any
    source_row: int
    question: str
    text: str
    meta: dict[str, Any]
    opinions: list[Label]
    # Every place that names one of the user's terms, with an opinion or without.
    mentions: list[PlacedText]
    error: str


ABOUT_THE_FILE = "how the file was read"


@dataclass(frozen=True)
class Note:
    """Something that the user should hear: a `kind` to count by, and the case.

    A note of the kind ABOUT_THE_FILE is a whole sentence, and is not counted.
    """

    kind: str
    detail: str


@dataclass
class Row:
    """A record and where it stands in its file. `problem` says why it could not be read."""

    place: str
    record: Record
    problem: str | None = None
    notes: list[Note] = field(default_factory=list)


_POLARITIES = {
    spelling: polarity
    for polarity in ("positive", "negative", "neutral")
    for spelling in (polarity, polarity[:3])
}


def standard_polarity(polarity: str) -> str:
    return _POLARITIES.get(polarity.strip().lower(), polarity.strip())


YES_OR_NO = {
    **dict.fromkeys(("yes", "y", "true", "x", "1", "1.0"), True),
    **dict.fromkeys(("no", "n", "false", "0", "0.0"), False),
}


def placed(text: str, start: int, end: int) -> PlacedText:
    if not 0 <= start < end <= len(text):
        raise ValueError(f"offsets {start}-{end} do not fit a text of {len(text)} characters")
    return {"start": start, "end": end, "text": text[start:end]}


def span_text(span: TextSpan) -> str:
    return span if isinstance(span, str) else span["text"]


def bare_mentions(record: Record) -> list[PlacedText]:
    """The mentions that are the target of no opinion."""
    targets = (label.get("target") for label in record.get("opinions", []))
    judged = {(span["start"], span["end"]) for span in targets if isinstance(span, dict)}
    return [
        span for span in record.get("mentions", []) if (span["start"], span["end"]) not in judged
    ]


def label_fields(label: Label) -> set[str]:
    """The fields that this label annotates."""
    values: dict[str, Any] = dict(label)
    fields = {key for key in ("aspect", "polarity") if values.get(key) is not None}
    return fields | (values.keys() & {"target", "opinion_words"})


def merge_labels(labels: list[Label]) -> list[Label]:
    """Join labels that differ only in their opinion words.

    An exact repeat stays apart, and so does a label without words: each counts as a quad.
    """
    merged: list[Label] = []
    open_words: dict[str, list[TextSpan]] = {}
    for label in labels:
        words = label.get("opinion_words")
        if not words:
            merged.append(label)
            continue
        key = repr(sorted(item for item in label.items() if item[0] != "opinion_words"))
        if key in open_words and not any(span in open_words[key] for span in words):
            open_words[key] += words
        else:
            merged.append({**label, "opinion_words": list(words)})
            open_words.setdefault(key, merged[-1]["opinion_words"])
    return merged
