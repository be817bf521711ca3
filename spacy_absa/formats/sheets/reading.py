"""Labelled data in a sheet with one row an opinion: our own, a user's, or SetFit's."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ...data.record import Label, Note, PlacedText, Record, Row, merge_labels
from ...errors import UsageError
from ..tables.cells import cell_text
from ..tables.names import is_text_name
from ..tables.options import NO_OPTIONS, ReadOptions
from ..tables.table import open_tables
from .columns import SheetRow, read_rows, status_of
from .labels import LABEL_COLUMNS, LOST_MENTION, is_bare_mention, number, parse_label, parse_mention
from .layout import MENTION_OFFSETS, MENTION_ROW, NULL, SOURCE_ROW, STATUSES, TEXT_ROW

FROM_ABOVE = "rows without a text, given the text above them"
OTHER_TEXT = "rows whose text or question differs from others with their text_number (read apart)"
STATUS_IGNORED = "rows whose status was not changed when labels were added (the labels count)"
LABELS_IGNORED = "rows whose status was changed from 'opinion' (their labels are left out)"
NO_LABELS = "rows without labels, of a text that has some (left out)"

_NAMED_ROWS = 5


@dataclass
class _Review:
    text: str
    question: str = ""
    rows: list[SheetRow] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)

    def fits_question(self, row: SheetRow) -> bool:
        return row.get("question") in ("", self.question)


def read(path: Path, options: ReadOptions = NO_OPTIONS) -> Iterator[Row]:
    """A row for each text, and one for each sheet row that cannot be used."""
    with open_tables(path, is_text_name, options) as tables:
        table = next(tables)
        if table.sheet and next(tables, None):
            raise UsageError(f"{path}: labels are read from one sheet at a time. Name it.")
        sheet_rows, notes = read_rows(path, table)
        reviews = _Reviews(list(sheet_rows)).in_order()
    notes = table.notes + notes
    for review in reviews:
        for row in _rows(review):
            row.notes, notes = notes + row.notes, []
            yield row


class _Reviews:
    """The sheet's rows by the text that they belong to, however they are sorted."""

    def __init__(self, rows: list[SheetRow]) -> None:
        ids = [row.get("id") for row in rows if row.get("id")]
        # Ids that never repeat may number the rows, and not the texts.
        self._ids_name_texts = len(set(ids)) < len(ids) or any(map(_number, rows))
        self._by_key: dict[tuple[float | str | None, str, str], _Review] = {}
        self._by_number: dict[float, _Review] = {}
        self._by_text: dict[str, list[_Review]] = defaultdict(list)
        self._all: list[_Review] = []
        self._numbers_with_text = {_number(row) for row in rows if _text(row)}
        self._questions = {
            (_number(row), _text(row)): row.get("question") for row in rows if row.get("question")
        }
        numbered = [self._numbered(row) for row in rows]
        above = None
        for row, review in zip(rows, numbered, strict=True):
            above = review or self._unnumbered(row, above)
            if not review:
                above.rows.append(row)

    def in_order(self) -> list[_Review]:
        return sorted(self._all, key=lambda review: _number(review.rows[0]) or math.inf)

    def _new(self, text: str, question: str = "") -> _Review:
        self._all.append(_Review(text, question))
        return self._all[-1]

    def _numbered(self, row: SheetRow) -> _Review | None:
        text, text_number = _text(row), _number(row)
        if not text_number or row.problem:
            return None
        if not text and (_has_labels(row) or text_number in self._numbers_with_text):
            return None
        question = row.get("question") or self._questions.get((text_number, text), "")
        key = (text_number, question, text)
        if key not in self._by_key:
            review = self._by_key[key] = self._new(text, question)
            self._by_text[text].append(review)
            if self._by_number.setdefault(text_number, review) is not review:
                review.notes.append(Note(OTHER_TEXT, ""))
        self._by_key[key].rows.append(row)
        return self._by_key[key]

    def _unnumbered(self, row: SheetRow, above: _Review | None) -> _Review:
        text, row_id, question = _text(row), row.get("id"), row.get("question")
        if row.problem:
            return self._new(text)
        if not text.strip():
            return self._without_text(row, above)
        twins = [twin for twin in self._by_text.get(text, []) if twin.fits_question(row)]
        twins = [twin for twin in twins if row_id in ("", twin.rows[0].get("id"))]
        if len(twins) == 1:
            return twins[0]
        if above and any(twin is above for twin in twins):
            return above
        if twins:
            row.problem = "several reviews have this text. Fill in its text_number"
            return self._new(text)
        same_id = above and row_id in ("", above.rows[0].get("id"))
        if above and same_id and above.text == text and above.fits_question(row):
            return above
        key = (row_id if self._ids_name_texts else None, question, text)
        if key not in self._by_key:
            self._by_key[key] = self._new(text, question)
        return self._by_key[key]

    def _without_text(self, row: SheetRow, above: _Review | None) -> _Review:
        """People write a text once, or merge its cells, and list its opinions below."""
        text_number = _number(row)
        if text_number and text_number in self._by_number:
            return self._by_number[text_number]
        if not _has_labels(row):
            return self._new(_text(row), row.get("question"))
        if not text_number and above and above.text.strip() and above.fits_question(row):
            same_id = not self._ids_name_texts or row.get("id") in ("", above.rows[0].get("id"))
            if same_id and (row.get("target") == NULL or row.get("target") in above.text):
                above.notes.append(Note(FROM_ABOVE, f"({row.place})"))
                return above
        row.problem = "it has labels and no text"
        return self._new("")


def _text(row: SheetRow) -> str:
    return cell_text(row.cells.get("text"))


def _number(row: SheetRow) -> float | None:
    return number(row.get("text_number"))


def _has_labels(row: SheetRow) -> bool:
    return any(map(row.get, LABEL_COLUMNS))


def _rows(review: _Review) -> Iterator[Row]:
    labels: list[Label] = []
    usable, notes = [], review.notes
    for row in sorted(review.rows, key=lambda row: number(row.get("opinion_number")) or math.inf):
        try:
            label, found = _label(review, row)
        except ValueError as error:
            yield Row(row.place, {"text": review.text}, problem=str(error))
            continue
        usable.append(row)
        labels += [label] if label else []
        where = f" ({row.place})" if len(review.rows) > 1 else ""
        notes += [Note(note.kind, (note.detail + where).strip()) for note in found]
    if labels:
        bare = [row for row in usable if not _has_labels(row)]
        left_out = [row for row in bare if _status(row) not in ("none", TEXT_ROW)]
        notes += [Note(NO_LABELS, f"({row.place})") for row in left_out]
    if usable:
        record = _record(review, usable, labels)
        mentions = _mentions(review.text, usable, notes)
        was_searched = any(row.get(MENTION_OFFSETS) for row in usable)
        if mentions or (was_searched and record.get("opinions") == []):
            record["mentions"] = mentions
        yield Row(_place(review.rows), record, notes=notes)


def _mentions(text: str, rows: list[SheetRow], notes: list[Note]) -> list[PlacedText]:
    by_place = {}
    for row in rows:
        if span := parse_mention(text, row):
            by_place[span["start"], span["end"]] = span
        elif is_bare_mention(row):
            notes.append(Note(LOST_MENTION, f"({row.place})"))
    return [by_place[place] for place in sorted(by_place)]


def _status(row: SheetRow) -> str:
    return status_of(row.get("status"))


def _label(review: _Review, row: SheetRow) -> tuple[Label | None, list[Note]]:
    status = _status(row)
    if row.problem:
        raise ValueError(row.problem)
    if status and status not in STATUSES:
        raise ValueError(f"the status is {row.get('status')!r}, not one of {', '.join(STATUSES)}")
    if not _has_labels(row) or is_bare_mention(row):
        return None, []
    if status in ("", "opinion"):
        return parse_label(review.text, row)
    # Status and labels disagree. Only a row that was written with an opinion has its number.
    if row.get("opinion_number"):
        return None, [Note(LABELS_IGNORED, "")]
    label, notes = parse_label(review.text, row)
    return label, [Note(STATUS_IGNORED, ""), *notes]


def _record(review: _Review, rows: list[SheetRow], labels: list[Label]) -> Record:
    first = next((row for row in review.rows if _status(row) == TEXT_ROW), review.rows[0])
    statuses = {_status(row) for row in rows}
    record: Record = {}
    if first.get("id"):
        record["id"] = first.cells["id"]
    if source_row := number(first.get(SOURCE_ROW)):
        record["source_row"] = int(source_row)
    if review.question:
        record["question"] = review.question
    record["text"] = review.text
    if first.meta:
        record["meta"] = first.meta
    only_mentioned = MENTION_ROW in statuses and not statuses & {"unlabelled", "error"}
    if labels or "none" in statuses or only_mentioned:
        record["opinions"] = merge_labels(labels)
    elif "error" in statuses:
        record["error"] = first.get("error") or "the row could not be analysed"
    return record


def _place(rows: list[SheetRow]) -> str:
    if len(rows) == 1:
        return rows[0].place
    numbers = sorted(int(row.place.split()[1]) for row in rows)
    more = ", ..." if len(numbers) > _NAMED_ROWS else ""
    return f"rows {', '.join(map(str, numbers[:_NAMED_ROWS]))}{more}"
