"""Opinions for columns of a Spark DataFrame."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy
from spacy.language import Language

from ..data.aspects import Aspect
from ..data.record import Record, Row
from ..errors import UsageError
from ..formats.aspects import read_aspects
from ..formats.tables.names import is_plain_name
from ..pipeline.detector import check_threshold
from ..pipeline.loading import load_pipeline, model_path
from .batches import analyze_rows

try:
    import pyarrow
    from pyspark.sql import DataFrame, types
    from pyspark.sql.pandas.types import to_arrow_type
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(f'{error}. In your clone: pip install ".[spark]"') from error

__all__ = ["with_opinions"]


def _struct(**fields: types.DataType) -> types.StructType:
    return types.StructType([types.StructField(name, kind) for name, kind in fields.items()])


_SPAN = _struct(start=types.IntegerType(), end=types.IntegerType(), text=types.StringType())
_OPINION = _struct(
    target=_SPAN,
    aspect=types.StringType(),
    polarity=types.StringType(),
    opinion_words=types.ArrayType(_SPAN),
    sentence=_struct(start=types.IntegerType(), end=types.IntegerType()),
    score=types.DoubleType(),
    request=types.BooleanType(),
)
_QUESTION = _struct(question=types.StringType())
_RESULT = _struct(opinions=types.ArrayType(_OPINION), opinions_error=types.StringType())


class _Source(NamedTuple):
    """Where a row holds a text, and its question: fixed, or in another column."""

    position: int
    question: str | None
    question_position: int | None


def with_opinions(
    frame: DataFrame,
    text_column: str | Sequence[str],
    *,
    model: str | Path = "ready",
    aspects: Any = None,
    threshold: float | None = None,
    question: str | None = None,
    question_column: str | None = None,
) -> DataFrame:
    """`frame` with `opinions`, and `opinions_error` for a row that could not be analysed.

    Given a list of columns, each row stands once for each of them, with its name as `question`.
    `model` is looked for on the workers: among the files that Spark has sent them, and then as
    a folder or an installed package. A file of `aspects` is read here, on the driver.
    """
    if question is not None and question_column is not None:
        raise UsageError("Give question or question_column, not both.")
    if isinstance(text_column, str):
        asking = None if question_column is None else _position(frame, question_column)
        sources, names = [_Source(_position(frame, text_column), question, asking)], None
    elif question is not None or question_column is not None or not text_column:
        raise UsageError(
            "A list names one text column or more, and their names are the questions. "
            "question and question_column go with a single name."
        )
    else:
        positions = dict.fromkeys(_position(frame, name) for name in text_column)
        names = [frame.columns[position] for position in positions]
        sources = [
            _Source(position, None if len(names) == 1 and is_plain_name(name) else name, None)
            for position, name in zip(positions, names, strict=True)
        ]
    added = types.StructType([*(_QUESTION if names else ()), *_RESULT])
    if taken := {name.lower() for name in frame.columns} & set(added.names):
        raise UsageError(f"The DataFrame has a column {min(taken)!r} already. Rename or drop it.")
    check_threshold(threshold, "threshold")
    named = () if aspects is None else tuple(read_aspects(aspects))
    # Spark cannot map over columns whose names repeat or hold a dot.
    numbered = frame.toDF(*(f"column{number}" for number in range(len(frame.columns))))
    # Through mapInPandas, the other columns would change: long ids get rounded, NaN becomes null.
    return numbered.mapInArrow(
        partial(_analyze_partition, sources, names, str(model), threshold, aspects=named),
        types.StructType([*numbered.schema, *added]),
    ).toDF(*frame.columns, *added.names)


def _position(frame: DataFrame, name: str) -> int:
    names = frame.columns
    found = [i for i, each in enumerate(names) if each.lower() == name.lower()]
    if len(found) != 1:
        raise UsageError(f"{name!r} must name exactly one of the columns: {', '.join(names)}.")
    kind = frame.schema[found[0]].dataType
    if not isinstance(kind, types.StringType):
        raise UsageError(f"The column {name!r} must hold strings, not {kind.simpleString()}.")
    return found[0]


def _analyze_partition(
    sources: list[_Source],
    names: list[str] | None,
    model: str,
    threshold: float | None,
    batches: Iterable[pyarrow.RecordBatch],
    aspects: tuple[Aspect, ...] = (),
) -> Iterator[pyarrow.RecordBatch]:
    # Workers have it, but the client of Spark Connect does not.
    from pyspark import SparkFiles

    sent = Path(SparkFiles.get(model))
    model = str(sent) if sent.is_dir() else model
    nlp = _load(model, threshold, aspects, _saved_at(model))
    for batch in batches:
        by_row = zip(*(_rows(batch, source) for source in sources), strict=True)
        rows = list(analyze_rows(nlp, chain.from_iterable(by_row)))
        if names:
            batch = batch.take(numpy.arange(len(batch)).repeat(len(names))).append_column(
                "question", pyarrow.array(names * len(batch), pyarrow.string())
            )
        opinions = [row.record.get("opinions") for row in rows]
        added = [
            pyarrow.array(opinions, to_arrow_type(_RESULT["opinions"].dataType)),
            pyarrow.array([row.problem for row in rows], pyarrow.string()),
        ]
        yield pyarrow.record_batch([*batch.columns, *added], [*batch.schema.names, *_RESULT.names])


def _rows(batch: pyarrow.RecordBatch, source: _Source) -> Iterator[Row]:
    questions = [source.question] * len(batch)
    if source.question_position is not None:
        asked = _strings(batch, source.question_position)
        questions = [each.decode(errors="replace") if each else None for each in asked]
    return map(_row, _strings(batch, source.position), questions)


def _strings(batch: pyarrow.RecordBatch, position: int) -> list[bytes | None]:
    """Spark lets a string hold any bytes."""
    return batch.column(position).cast(pyarrow.large_binary()).to_pylist()


def _row(text: bytes | None, question: str | None) -> Row:
    if text is None:
        return Row("", {"text": ""}, "the text is null")
    try:
        record: Record = {"text": text.decode()}
    except UnicodeDecodeError:
        return Row("", {"text": ""}, "the text is not valid UTF-8")
    if question:
        record["question"] = question
    return Row("", record)


def _saved_at(model: str) -> int | None:
    meta = model_path(model) / "meta.json"
    return meta.stat().st_mtime_ns if meta.is_file() else None


@lru_cache(maxsize=1)
def _load(
    model: str, threshold: float | None, aspects: tuple[Aspect, ...], saved_at: int | None
) -> Language:
    """Spark reuses its workers. `saved_at` keeps them from serving a model since replaced."""
    return load_pipeline(model, threshold, aspects)
