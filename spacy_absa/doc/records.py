"""Records as Docs, and Docs as records."""

import json
from collections.abc import Collection, Iterable

from spacy.tokens import Doc, Span
from spacy.training import Example

from ..data.locate import locate
from ..data.record import Label, Offsets, Record, TextSpan
from . import storage
from .opinion import Opinion, get_opinions, has_opinions_set, set_opinions
from .question import question_of, set_question

ALL_FIELDS = frozenset({"target", "aspect", "polarity", "opinion_words"})


def to_label(opinion: Opinion, fields: Collection[str] = ALL_FIELDS) -> Label:
    """`fields` are those that were looked for: the others are left "not annotated"."""
    label = opinion.to_dict()
    if opinion.target is None and "target" not in fields:
        del label["target"]
    if not opinion.opinion_words and "opinion_words" not in fields:
        del label["opinion_words"]
    return label


def to_opinion(doc: Doc, text: str, label: Label) -> Opinion | None:
    """The label on this Doc's tokens, or None if its target cannot be placed."""

    def widen(span: TextSpan | Offsets | None) -> Span | None:
        if span is None or isinstance(span, str):
            return None
        return storage.char_span(doc, span["start"], span["end"])

    label, _ = locate(text, label)
    target = widen(label.get("target"))
    if target is None and label.get("target") is not None:
        return None
    return Opinion(
        target=target,
        aspect=label.get("aspect"),
        polarity=label.get("polarity"),
        opinion_words=tuple(filter(None, map(widen, label.get("opinion_words", [])))),
        sent=widen(label.get("sentence")),
        score=label.get("score"),
        request=label.get("request"),
    )


def annotate(doc: Doc, record: Record) -> Doc:
    """Put a record on the Doc of its text.

    `doc._.opinions` cannot say "not annotated" or hold a span that was not found, so the labels
    are also kept as they are, until `doc._.opinions` is next assigned.
    """
    set_question(doc, record.get("question"))
    if not len(doc):
        return doc
    if "opinions" in record:
        opinions = (to_opinion(doc, record["text"], label) for label in record["opinions"])
        set_opinions(doc, filter(None, opinions))
        storage.write(storage.GOLD, doc[:], json.dumps(record["opinions"]))
    rest = {key: value for key, value in record.items() if key not in ("text", "opinions")}
    if rest:
        storage.write(storage.ROW, doc[:], json.dumps(rest))
    return doc


def gold_labels(doc: Doc) -> list[Label] | None:
    """The labels of a reference Doc, or None if it is not annotated."""
    if (kept := storage.read_whole(storage.GOLD, doc)) is not None:
        labels: list[Label] = json.loads(kept)
        return labels
    if len(doc) and has_opinions_set(doc):
        return [to_label(opinion) for opinion in get_opinions(doc)]
    return None


def scored_texts(examples: Iterable[Example]) -> list[tuple[list[Label], list[Label]]]:
    """The gold and the predicted labels of each annotated example."""
    return [
        (gold, [to_label(opinion) for opinion in get_opinions(example.predicted)])
        for example in examples
        if (gold := gold_labels(example.reference)) is not None
    ]


def to_record(doc: Doc) -> Record:
    record: Record = json.loads(storage.read_whole(storage.ROW, doc) or "{}")
    if question := question_of(doc):
        record["question"] = question
    record["text"] = doc.text
    if (labels := gold_labels(doc)) is not None:
        record["opinions"] = labels
    return record
