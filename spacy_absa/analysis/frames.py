"""Opinions for a column of a pandas DataFrame."""

from collections.abc import Hashable, Iterator
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spacy.language import Language

from ..data.record import Record, Row, span_text
from ..doc.frame import COLUMN_TYPES
from ..errors import UsageError

if TYPE_CHECKING:
    import pandas

_ADDED = {
    "status": "string",
    **{name: it for name, it in COLUMN_TYPES.items() if name not in ("doc", "text", "question")},
    "error": "string",
}


def analyze_frame(
    frame: "pandas.DataFrame",
    text_column: Hashable,
    *,
    model: str | Path | Language = "ready",
    aspects: Any = None,
    threshold: float | None = None,
    question: str | None = None,
    question_column: Hashable | None = None,
) -> "pandas.DataFrame":
    """One row an opinion, with the index and columns of `frame`. A text without any keeps a row.

    `model` is a pipeline's name or folder, or one that is loaded already.
    """
    # The package's root imports this module, and has to stay light.
    import pandas

    from ..formats.aspects import read_aspects
    from ..pipeline.loading import load_pipeline
    from .batches import analyze_rows

    if not isinstance(frame, pandas.DataFrame):
        raise TypeError(f"analyze_frame takes a pandas DataFrame, not {type(frame).__name__}.")
    if question is not None and question_column is not None:
        raise UsageError("Give question or question_column, not both.")
    texts = _cells(frame, text_column)
    asked = [question] * len(texts) if question_column is None else _cells(frame, question_column)
    if not isinstance(model, Language):
        named = () if aspects is None else read_aspects(aspects)
        model = load_pipeline(str(model), threshold, named)
    elif aspects is not None or threshold is not None:
        raise UsageError("A pipeline that is loaded already has its own aspects and threshold.")
    places, results = [], []
    for place, row in enumerate(analyze_rows(model, map(_row, texts, asked))):
        for result in _results(row):
            places.append(place)
            results.append(result)
    joined = frame.take(places)
    for name, kind in _ADDED.items():
        column = pandas.Series([result.get(name) for result in results], dtype=kind)
        while name in joined.columns:
            name = f"opinion_{name}"
        joined[name] = column.array
    return joined


def _cells(frame: Any, name: Hashable) -> list[Any]:
    """None where one is missing."""
    if (names := list(frame.columns)).count(name) != 1:
        raise UsageError(f"{name!r} must name exactly one of the columns: {names}.")
    column = frame.iloc[:, names.index(name)]
    return [None if missing else cell for cell, missing in zip(column, column.isna(), strict=True)]


def _row(text: Any, question: Any) -> Row:
    # In a column of answers, a spreadsheet reader makes a number of "10".
    if not isinstance(text, str | Real | None):
        return Row("", {"text": ""}, f"the cell holds a {type(text).__name__}, not a text")
    record: Record = {"text": "" if text is None else str(text)}
    if question is not None:
        record["question"] = str(question)
    return Row("", record)


def _results(row: Row) -> Iterator[dict[str, Any]]:
    if not (labels := row.record.get("opinions")):
        yield {"status": "error" if row.problem else "none", "error": row.problem}
    for label in labels or []:
        target: Any = label.get("target") or {}
        yield {
            **label,
            "status": "opinion",
            "target": target.get("text"),
            "opinion_words": tuple(map(span_text, label.get("opinion_words", []))),
            "sentence": row.record["text"][label["sentence"]["start"] : label["sentence"]["end"]],
            "target_start": target.get("start"),
            "target_end": target.get("end"),
        }
