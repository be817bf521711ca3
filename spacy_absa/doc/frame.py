"""Opinions as a pandas DataFrame."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from spacy.tokens import Doc

from .opinion import get_opinions
from .question import question_of

if TYPE_CHECKING:
    import pandas

# Stated, so that a column keeps its type when it has gaps or no rows.
COLUMN_TYPES = {
    "doc": "int64",
    "text": "string",
    "target": "string",
    "aspect": "string",
    "polarity": "string",
    "opinion_words": "object",
    "score": "float64",
    "sentence": "string",
    "target_start": "Int64",
    "target_end": "Int64",
    "question": "string",
    "request": "boolean",
}


def to_frame(docs: Doc | Iterable[Doc]) -> "pandas.DataFrame":
    """One row an opinion. `doc` is the position of its Doc, from 0; one without any has no row."""
    import pandas

    rows = _rows([docs] if isinstance(docs, Doc) else docs)
    return pandas.DataFrame(rows, columns=list(COLUMN_TYPES)).astype(COLUMN_TYPES)


def _rows(docs: Iterable[Doc]) -> Iterator[dict[str, Any]]:
    for index, doc in enumerate(docs):
        if not isinstance(doc, Doc):
            raise TypeError(f"to_frame takes Docs, as from nlp.pipe, not {type(doc).__name__}.")
        text = doc.text
        for opinion in get_opinions(doc):
            target = opinion.target
            yield {
                "doc": index,
                "text": text,
                "target": target and target.text,
                "aspect": opinion.aspect,
                "polarity": opinion.polarity,
                "opinion_words": tuple(span.text for span in opinion.opinion_words),
                "score": opinion.score,
                "sentence": opinion.sent and opinion.sent.text,
                "target_start": target and target.start_char,
                "target_end": target and target.end_char,
                "question": question_of(doc),
                "request": opinion.request,
            }
