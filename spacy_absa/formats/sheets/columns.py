"""What each column of a labelled sheet means."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

from ...data.columns import listed, name_key
from ...data.record import YES_OR_NO, Note
from ...errors import UsageError
from ..files import extension
from ..tables.cells import Line, Table, cell_text, is_blank, is_value
from ..tables.formulas import unescape
from ..tables.names import TEXT_NAMES
from ..tables.workbook_writing import CONTINUED
from .layout import (
    ADDED_COLUMNS,
    LATER_COLUMNS,
    LATER_VERSION,
    MENTION_ROW,
    META_PREFIX,
    OWN_COLUMNS,
    STATUSES,
    TEXT_ROW,
)

RENAMED = "columns that were read under another name"

# The first that a sheet has is taken.
_SPELLINGS = {
    "text": TEXT_NAMES,
    "id": ("id",),
    "target": ("target", "targets", "span", "aspect term", "opinion target", "target term", "term"),
    "aspect": ("aspect", "aspects", "aspect category", "category", "topic"),
    "polarity": ("polarity", "sentiment", "sentiment polarity", "label"),
    "opinion_words": (
        *("opinion words", "opinion word", "opinion terms", "opinion term", "opinion phrase"),
        *("opinion span", "opinion"),
    ),
    "target_start": ("target start",),
    "target_end": ("target end",),
    "ordinal": ("ordinal",),
}


@dataclass
class SheetRow:
    """`cells` are the sheet's own, under our names for them."""

    place: str
    cells: dict[str, Any]
    meta: dict[str, Any]
    problem: str | None

    def get(self, name: str) -> str:
        return cell_text(self.cells.get(name)).strip()


def read_rows(path: Path, table: Table) -> tuple[Iterator[SheetRow], list[Note]]:
    """The rows that are not empty, and notes on the columns."""
    lines = [line for line in table.lines if not all(map(is_blank, line.cells))]
    by_key = {
        name_key(name): name for name in table.columns[::-1] if not name.startswith(META_PREFIX)
    }
    ours = "textnumber" in by_key or "opinionwordoffsets" in by_key
    spellings = (_our_spellings if ours else _users_spellings)(table, lines, by_key)
    roles = {}
    for role, names in spellings.items():
        if found := [by_key[key] for key in map(name_key, names) if key in by_key]:
            roles[found[0]] = role
    if "text" not in roles.values():
        raise UsageError(
            f"{path}: a labelled sheet needs a column named 'text'. It has {listed(table.columns)}."
        )
    notes = [
        Note(RENAMED, f"{name!r} as {role}")
        for name, role in roles.items()
        if name_key(name) != name_key(role)
    ]
    escaped = ours and extension(path) != ".parquet"
    return (_row(table, line, roles, ours, escaped) for line in lines), notes


def _our_spellings(
    table: Table, lines: list[Line], by_key: dict[str, str]
) -> dict[str, tuple[str, ...]]:
    """Here a column named `label` or `category` came from the user's file, and is meta."""
    keys = list(by_key)[::-1]
    # Someone may have cut off the columns on the right, and the version with them.
    was_cut = "opinionwordoffsets" not in keys and ("question", "text") in pairwise(keys)
    has_added = "sheetversion" in keys or was_cut
    users = [] if has_added else [*ADDED_COLUMNS, *LATER_COLUMNS]
    if "sheetversion" in keys and any(name_key(name) in keys for name in LATER_COLUMNS):
        versions = (from_json(table.fields(line)[by_key["sheetversion"]]) for line in lines)
        users += [] if LATER_VERSION in versions else LATER_COLUMNS
    return {name: (name,) for name in OWN_COLUMNS if name not in users}


def _users_spellings(
    table: Table, lines: list[Line], by_key: dict[str, str]
) -> dict[str, tuple[str, ...]]:
    """A column with an everyday name is ours only if its cells fit."""

    def values(key: str) -> list[str]:
        cells = (table.fields(line)[by_key[key]] for line in lines if key in by_key)
        return [cell_text(cell).strip().lower() for cell in cells if not is_blank(cell)]

    telling = set(STATUSES) - {TEXT_ROW, MENTION_ROW}
    has_status = any(status_of(cell) in telling for cell in values("status"))
    answers = [cell in YES_OR_NO for cell in values("request")]
    fits = {
        "status": has_status,
        "error": has_status,
        "question": not all(map(is_value, values("question"))),
        "request": answers.count(True) > answers.count(False),
    }
    return {**_SPELLINGS, **{name: (name,) for name in fits if fits[name]}}


def status_of(cell: Any) -> str:
    status = cell_text(cell).strip().lower()
    return "unlabelled" if status == "unlabeled" else status


def _row(table: Table, line: Line, roles: dict[str, str], ours: bool, escaped: bool) -> SheetRow:
    fields = table.fields(line)
    if escaped:
        fields = {
            unescape(name): unescape(cell) if isinstance(cell, str) else cell
            for name, cell in _joined(fields).items()
        }
    if ours:
        fields = _typed(fields, roles)
    cells = {roles[name]: cell for name, cell in fields.items() if name in roles}
    meta = {
        name.removeprefix(META_PREFIX) if ours else name: cell
        for name, cell in fields.items()
        if name not in roles
    }
    return SheetRow(line.place, cells, meta, line.problem)


def _joined(fields: dict[str, Any]) -> dict[str, Any]:
    """Texts that were too long for one of Excel's cells, whole again."""
    joined: dict[str, Any] = {}
    for name, cell in fields.items():
        first, continued, _ = name.partition(CONTINUED)
        if not (continued and first in joined):
            joined[name] = cell
        elif cell is not None:
            joined[first] = cell_text(joined[first]) + cell_text(cell)
    return joined


def _typed(fields: dict[str, Any], roles: dict[str, str]) -> dict[str, Any]:
    """Ids and meta as they were written. A cell that no longer fits its type stays as it is."""
    stated = next((fields[name] for name in roles if roles[name] == "cell_types"), None)
    types = from_json(stated)
    types = types if isinstance(types, dict) else {}
    typed = {}
    for name, cell in fields.items():
        if types.get(name) == "json":
            typed[name] = from_json(cell)
        elif not (types.get(name) == "absent" and is_blank(cell)):
            typed[name] = "" if cell is None else cell
    return typed


def from_json(cell: Any) -> Any:
    if is_blank(cell):
        return None
    if isinstance(cell, str):
        with suppress(ValueError, RecursionError):
            return json.loads(cell, parse_constant=str)
    return cell
