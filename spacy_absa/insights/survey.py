"""One pass over the results: the reviews, their opinions, and what became of every row."""

import sys
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date
from typing import Any, NamedTuple

from ..data.columns import find_column
from ..data.locate import locate
from ..data.record import Label, Record, Row, span_text
from ..data.row_numbers import RowCounter
from ..errors import UsageError
from .columns import cell
from .dates import DateOrder, read_dates, without_clock
from .respondents import Respondent, number_wordings, stock_answers, with_respondents

Stretch = tuple[int, int]

_PARTS_OF_THE_INPUT = ("file", "sheet")


class Columns(NamedTuple):
    """The user's columns that go into the report. No other does."""

    by: tuple[str, ...] = ()
    date: str | None = None
    rating: str | None = None


@dataclass(slots=True)
class Review:
    """One text. A respondent's answers share their `wording`, and so do repeats of them."""

    name: str
    text: str
    respondent: Respondent
    question: str | None
    groups: tuple[str, ...]
    written_rating: str
    wording: int = 0
    written_date: str = ""
    day: date | None = None


class Mention(NamedTuple):
    """One opinion. `review` is a position among the survey's reviews."""

    review: int
    target: str | None
    aspect: str | None
    polarity: str | None
    request: bool | None
    words: tuple[str, ...]
    target_at: Stretch | None
    words_at: tuple[Stretch, ...]
    sentence_at: Stretch | None
    score: float


@dataclass
class Survey:
    """`rows` counts each row once: as failed, empty, unanalysed, without opinions or with them."""

    source: str
    columns: Columns
    reviews: list[Review] = field(default_factory=list)
    mentions: list[Mention] = field(default_factory=list)
    rows: Counter[str] = field(default_factory=Counter)
    respondents: int = 0
    repeats: int = 0
    stock_answers: set[str] = field(default_factory=set)
    first_failure: str | None = None
    first_bad_date: str | None = None

    @property
    def several_answers(self) -> bool:
        return self.respondents < self.rows.total()

    @property
    def undated(self) -> int:
        undated = {review.respondent for review in self.reviews if review.day is None}
        return len(undated) if self.columns.date else 0


def take_survey(
    rows: Iterable[Row], source: str, columns: Columns, order: DateOrder | None = None
) -> Survey:
    survey = Survey(source, columns)
    counter, parts = RowCounter(), []
    known: dict[str, None] = {}
    date_places: dict[str, str] = {}
    for row, respondent in with_respondents(rows):
        survey.respondents += len(respondent.answers) == 1
        meta = {} if row.problem else _columns(row.record)
        known |= dict.fromkeys(meta)
        name = _name(row.record, counter)
        outcome = _outcome(row)
        survey.rows[outcome] += 1
        if outcome == "failed" and not survey.first_failure:
            survey.first_failure = row.record.get("error") or f"{row.place}: {row.problem}"
        if outcome not in ("without opinions", "with opinions"):
            continue
        text, question = row.record["text"], _tidy(row.record.get("question", "")) or None
        groups = tuple(cell(meta, column) for column in columns.by)
        rating = cell(meta, columns.rating) if columns.rating else ""
        review = Review(name, text, respondent, question, groups, rating)
        if columns.date and (value := cell(meta, columns.date)):
            review.written_date = without_clock(value)
            date_places.setdefault(review.written_date, f"{value[:80]!r} ({row.place})")
        labels = row.record["opinions"]
        survey.mentions += [_mention(len(survey.reviews), text, label) for label in labels]
        survey.reviews.append(review)
        parts.append(tuple(meta[key] for key in _PARTS_OF_THE_INPUT if key in meta))
    if counter.started_again:
        for review, part in zip(survey.reviews, parts, strict=True):
            review.name = ", ".join(map(str, [*part, review.name]))
    _set_wordings(survey)
    _refuse_without_results(survey, source)
    if survey.reviews:
        survey.columns = Columns(
            tuple(_find_column(column, known, source) for column in columns.by),
            columns.date and _find_column(columns.date, known, source),
            columns.rating and _find_column(columns.rating, known, source),
        )
        _set_dates(survey, date_places, order, source)
    return survey


def _name(record: Record, counter: RowCounter) -> str:
    """What the user knows it by. A file of lines or of JSON has no rows, but a count of reviews."""
    row = counter.count(record)
    if record.get("id") is None:
        return f"row {row} (review {counter.rows_seen})"
    return f"id {record['id']}"


def _columns(record: Record) -> dict[str, Any]:
    """The question is a column too, unless the user has one of that name."""
    meta = record.get("meta", {})
    if "question" not in record or find_column("question", meta):
        return meta
    return meta | {"question": record["question"]}


def _set_wordings(survey: Survey) -> None:
    respondents = dict.fromkeys(review.respondent for review in survey.reviews)
    survey.stock_answers = stock_answers(respondents)
    numbers = number_wordings(respondents, survey.stock_answers)
    for review in survey.reviews:
        review.wording = numbers[review.respondent]
    survey.repeats = len(numbers) - len(set(numbers.values()))


def _outcome(row: Row) -> str:
    if row.problem or "error" in row.record:
        return "failed"
    if not row.record["text"].strip():
        return "empty"
    if "opinions" not in row.record:
        return "unanalysed"
    return "with opinions" if row.record["opinions"] else "without opinions"


def _mention(review: int, text: str, label: Label) -> Mention:
    label, _ = locate(text, label)
    target, words = label.get("target"), label.get("opinion_words", [])
    sentence = label.get("sentence")
    return Mention(
        review,
        target=(_tidy(span_text(target)) or None) if target else None,
        aspect=label.get("aspect"),
        polarity=label.get("polarity"),
        request=label.get("request"),
        words=tuple(_tidy(span_text(span).lower()) for span in words),
        target_at=(target["start"], target["end"]) if isinstance(target, dict) else None,
        words_at=tuple((span["start"], span["end"]) for span in words if isinstance(span, dict)),
        sentence_at=(sentence["start"], sentence["end"]) if sentence else None,
        score=label.get("score", 1.0),
    )


def _tidy(text: str) -> str:
    return sys.intern(" ".join(text.split()))


def _refuse_without_results(survey: Survey, source: str) -> None:
    if not survey.reviews and survey.rows["unanalysed"]:
        raise UsageError(
            f"{source} holds texts but no opinions. Run `spacy-absa analyze` on it first."
        )
    if not survey.reviews and survey.first_failure:
        raise UsageError(f"{source}, {survey.first_failure}. No row has results.")


def _find_column(name: str, columns: dict[str, None], source: str) -> str:
    found = find_column(name, columns)
    if not found:
        known = f"Its columns are: {', '.join(columns)}" if columns else "It has only texts"
        raise UsageError(f"{source} has no column {name!r}. {known}.")
    return found[0]


def _set_dates(
    survey: Survey, places: dict[str, str], order: DateOrder | None, source: str
) -> None:
    where = f"{source}, column {survey.columns.date!r}"
    try:
        days = read_dates(places, order)
    except UsageError as error:
        raise UsageError(f"{where}: {error}") from None
    survey.first_bad_date = next((places[value] for value in places if value not in days), None)
    for review in survey.reviews:
        review.day = days.get(review.written_date)
    readable = Counter(bool(review.day) for review in survey.reviews if review.written_date)
    if readable[False] > readable[True]:
        how = f"in the order {order.value}" if order else "such as 2024-03-25"
        raise UsageError(
            f"{where}: {survey.first_bad_date} is not a date {how}. "
            f"Values that are not: {readable[False]:,} of {readable.total():,}."
        )
