"""Records as a sheet: one row an opinion."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from ...data.columns import name_key
from ...data.record import Label, PlacedText, Record, bare_mentions, span_text

NULL = "NULL"
WORD_SEPARATOR = "; "
# The status of the row that holds what is too long to repeat for each opinion.
TEXT_ROW = "text"
# The status of a row for a term that is named without an opinion.
MENTION_ROW = "mention"
STATUSES = ("opinion", "none", "unlabelled", "error", TEXT_ROW, MENTION_ROW)
META_PREFIX = "meta."
LONGEST_REPEATED = 5_000

LEADING = (
    *("text_number", "id", "question", "text", "status"),
    *("target", "aspect", "polarity", "opinion_words", "request"),
)
DETAILS = ("score", "sentence", "error")
MENTION_OFFSETS = "mention_offsets"
SOURCE_ROW = "source_row"
# What it takes to read the same records back.
TRAILING = (
    *("opinion_number", "target_start", "target_end", "opinion_word_offsets"),
    *("sentence_start", "sentence_end", MENTION_OFFSETS, SOURCE_ROW, "cell_types", "sheet_version"),
)
OWN_COLUMNS = (*LEADING, *DETAILS, *TRAILING)
# The first version has no `sheet_version`, and columns with these names are the user's own there.
ADDED_COLUMNS = ("question", "request")
_VERSION = 2
# Only from this version on are these ours. A sheet without them has no need of it.
LATER_VERSION, LATER_COLUMNS = 3, (MENTION_OFFSETS, SOURCE_ROW)

_OWN_KEYS = {name_key(name) for name in OWN_COLUMNS}


class Layout:
    """Which columns there are is known only once every record has been `seen`."""

    def __init__(self) -> None:
        self.row_count = 1
        self._meta: dict[str, None] = {}
        self._has_ids = self._has_types = self._has_mentions = self._has_rows = False
        self._meta_counts: set[int] = set()

    def see(self, record: Record) -> None:
        self.row_count += _row_count(record) + _has_text_row(record)
        self._has_mentions |= "mentions" in record
        self._has_rows |= "source_row" in record
        meta = record.get("meta", {})
        self._meta.update(dict.fromkeys(meta))
        self._meta_counts.add(len(meta))
        self._has_ids |= "id" in record
        values = [record.get("id", ""), *meta.values()]
        self._has_types |= not all(isinstance(value, str) for value in values)

    def columns(self) -> list[str]:
        has_types = self._has_types or bool(self._meta_counts - {len(self._meta)})
        wanted = {"id": self._has_ids, "cell_types": has_types, MENTION_OFFSETS: self._has_mentions}
        wanted[SOURCE_ROW] = self._has_rows
        names = [*LEADING, *DETAILS, *map(_meta_column, self._meta), *TRAILING]
        return [name for name in names if wanted.get(name, True)]

    def rows(self, records: Iterable[Record]) -> Iterator[list[Any]]:
        columns = self.columns()
        meta_columns = {key: _meta_column(key) for key in self._meta}
        version = LATER_VERSION if self._has_mentions or self._has_rows else _VERSION
        for number, record in enumerate(records, start=1):
            shared = {"text_number": number, "sheet_version": version}
            shared |= _record_cells(record, meta_columns)
            own = _result_cells(record)
            if _has_text_row(record):
                own.insert(0, shared | {"status": TEXT_ROW})
                shared = {name: cell for name, cell in shared.items() if not _is_long(cell)}
            for cells in own:
                yield list(map((shared | cells).get, columns))


def _row_count(record: Record) -> int:
    results = len(record.get("opinions", [])) + len(bare_mentions(record))
    return max(results, 1) if "opinions" in record else results + 1


def _has_text_row(record: Record) -> bool:
    cells = [*map(record.get, ("id", "question", "text")), *record.get("meta", {}).values()]
    return bool(record.get("opinions") or record.get("mentions")) and any(map(_is_long, cells))


def _is_long(cell: Any) -> bool:
    return len(str(cell)) > LONGEST_REPEATED


def _meta_column(key: str) -> str:
    clashes = name_key(key) in _OWN_KEYS or key.startswith(META_PREFIX) or not key.strip()
    return META_PREFIX + key if clashes else key


def _record_cells(record: Record, meta_columns: dict[str, str]) -> dict[str, Any]:
    cells = {meta_columns[key]: value for key, value in record.get("meta", {}).items()}
    if "id" in record:
        cells["id"] = record["id"]
    # A CSV cell cannot tell 4 from "4", nor an empty text from null or from no value at all.
    types = {name: "json" for name, value in cells.items() if not isinstance(value, str)}
    types |= {name: "absent" for name in meta_columns.values() if name not in cells}
    if "opinions" in record:
        status = "opinion" if record["opinions"] else "none"
    else:
        status = "error" if "error" in record else "unlabelled"
    return cells | {
        "question": record.get("question"),
        "text": record["text"],
        "status": status,
        "error": record.get("error"),
        SOURCE_ROW: record.get("source_row"),
        "cell_types": json.dumps(types, ensure_ascii=False) if types else None,
        MENTION_OFFSETS: "[]" if "mentions" in record else None,
    }


def _result_cells(record: Record) -> list[dict[str, Any]]:
    """What each of a record's rows holds of its own."""
    mentioned = {(span["start"], span["end"]) for span in record.get("mentions", [])}
    rows = []
    for number, label in enumerate(record.get("opinions", []), start=1):
        cells = {"opinion_number": number, **_label_cells(record["text"], label)}
        if (place := (cells.get("target_start"), cells.get("target_end"))) in mentioned:
            cells[MENTION_OFFSETS] = json.dumps(place)
        rows.append(cells)
    bare = [_mention_cells(span) for span in bare_mentions(record)]
    return (rows + bare or [{}]) if "opinions" in record else [{}, *bare]


def _mention_cells(span: PlacedText) -> dict[str, Any]:
    return {
        "status": MENTION_ROW,
        "target": span["text"],
        "target_start": span["start"],
        "target_end": span["end"],
        MENTION_OFFSETS: json.dumps([span["start"], span["end"]]),
    }


def _label_cells(text: str, label: Label) -> dict[str, Any]:
    cells: dict[str, Any] = {key: label.get(key) for key in ("aspect", "polarity", "score")}
    if "target" in label:
        target = label["target"]
        cells["target"] = NULL if target is None else span_text(target)
        if isinstance(target, dict):
            cells["target_start"], cells["target_end"] = target["start"], target["end"]
    if "opinion_words" in label:
        words = label["opinion_words"]
        cells["opinion_words"] = WORD_SEPARATOR.join(map(span_text, words)) or None
        # In brackets, because Excel would make a date of 6-11.
        offsets = [
            span if isinstance(span, str) else [span["start"], span["end"]] for span in words
        ]
        cells["opinion_word_offsets"] = json.dumps(offsets, ensure_ascii=False)
    if "request" in label:
        # Excel would save TRUE in the user's language.
        cells["request"] = "yes" if label["request"] else "no"
    if sentence := label.get("sentence"):
        start, end = sentence["start"], sentence["end"]
        cells["sentence"] = text[start:end] if end - start <= LONGEST_REPEATED else None
        cells["sentence_start"], cells["sentence_end"] = start, end
    return cells
