"""JSON objects as texts to analyse. Results that they have are not read."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...data.record import Label, Note, Row
from ..jsonl import load_object, take_mentions, take_source_row
from ..lines import mended_lines, open_text, unicode_encoding
from . import json_array
from .answers import choose_from_first
from .cells import cell_text
from .json_lists import NO_OBJECT, TextList, find_lists
from .json_paths import Fields, items_at, top_items
from .names import names_replies
from .options import ReadOptions

_OUR_ERROR = re.compile(r"(.+, )?(row|line|item) \d+[^:]*: ")


@dataclass
class _Entry:
    place: str
    value: Any
    problem: str | None = None
    # Whether it is the whole file.
    alone: bool = False


def read_jsonl(path: Path, options: ReadOptions) -> Iterator[Row]:
    return _rows(path, _lines(path, options.encoding or unicode_encoding(path)), options)


def read_json(path: Path, options: ReadOptions) -> Iterator[Row]:
    """Well-known sets of reviews are JSON Lines under the name `.json`."""
    encoding = options.encoding or unicode_encoding(path)
    with open_text(path, encoding) as text:
        has_lines = re.match(r"\ufeff?\s*\{[^\r\n]*\}\s*[\r\n]\s*\{", text.read(2**20))
    yield from _rows(path, (_lines if has_lines else _items)(path, encoding), options)


def _lines(path: Path, encoding: str) -> Iterator[_Entry]:
    for number, line, problem in mended_lines(path, encoding):
        if line.strip():
            try:
                value = line if problem else _own(load_object(line, json_array.decode))
            except ValueError as error:
                value, problem = line, str(error)
            yield _Entry(f"line {number}", value, problem)


def _items(path: Path, encoding: str) -> Iterator[_Entry]:
    value = top_items(json_array.load(path, encoding))
    for number, item in enumerate(value if isinstance(value, list) else [value], start=1):
        fields = {"text": item} if isinstance(item, str) else item
        if isinstance(fields, dict):
            yield _Entry(f"item {number}", _own(fields), alone=item is value)
        else:
            yield _Entry(f"item {number}", item, NO_OBJECT)


def _own(fields: Fields) -> Fields:
    """Without the results of an earlier run. The user's fields of the same names stay."""
    labels = fields.get("opinions")
    if isinstance(labels, list) and isinstance(fields.get("text"), str):
        known = Label.__annotations__.keys()
        if all(isinstance(label, dict) and label.keys() <= known for label in labels):
            take_mentions(fields)
            take_source_row(fields)
            del fields["opinions"]
    if isinstance(fields.get("error"), str) and _OUR_ERROR.match(fields["error"][:500]):
        del fields["error"]
    return fields


def _rows(path: Path, entries: Iterator[_Entry], options: ReadOptions) -> Iterator[Row]:
    def choose(head: list[_Entry], last_try: bool) -> tuple[list[TextList], list[Note]]:
        return find_lists([entry.value for entry in head if not entry.problem], options, last_try)

    choice, entries = choose_from_first(str(path), entries, choose)
    lists, notes = choice
    parts = (part for entry in entries for part in _parts(entry, lists))
    for entry, parents, found in parts:
        problem = entry.problem
        try:
            records = [] if problem else found.records(entry.value, parents)
        except ValueError as error:
            problem = str(error)
        if problem:
            records = [{"text": "", "meta": {"unread_line": cell_text(entry.value)}}]
        for record in records:
            yield Row(entry.place, record, problem, notes)
            notes = []


def _parts(entry: _Entry, lists: list[TextList]) -> Iterator[tuple[_Entry, Fields, TextList]]:
    for found in lists[:1] if entry.problem else lists:
        if entry.problem or not found.level:
            yield entry, {}, found
            continue
        above = "" if entry.alone else f"{entry.place}, "
        for number, (item, parents) in enumerate(items_at(entry.value, found.level, {}), start=1):
            if isinstance(item, dict):
                # A thread may list the owner's reply beside the review.
                if item and all(map(names_replies, item)) and found.guessed:
                    continue
                _own(item)
            yield _Entry(f"{above}item {number}", item), parents, found
