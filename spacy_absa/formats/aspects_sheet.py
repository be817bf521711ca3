"""A sheet of aspects, with the columns name, description and examples."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..data.columns import listed, name_key
from ..data.names import almost_alike
from ..errors import UsageError
from .tables.cells import Table, cell_text, is_blank
from .tables.options import ReadOptions
from .tables.table import open_tables

# The likeliest to head the names comes first.
_NAMES = (
    *("name", "names", "aspectname", "aspect", "aspects", "term", "terms"),
    *("category", "categories", "topic", "topics", "theme", "themes", "label", "labels"),
)


def read(path: Path) -> Iterator[dict[str, Any]]:
    with open_tables(path, _heads_names) as tables:
        table = next(tables)
        if len(table.columns) > 1:
            if heads := [column for column in table.columns if _heads_names(column)]:
                name = min(heads, key=lambda column: _NAMES.index(name_key(column)))
                yield from _entries(path, table, name)
                return
            raise UsageError(
                f"{path} has no column 'name' among {listed(table.columns)}. "
                "Its header should be: name, description, examples."
            )
    with open_tables(path, _heads_names, ReadOptions(header_row="0")) as tables:
        table = next(tables)
        entries = _entries(path, table, table.columns[0])
        # Further down one column, "label" or "themes" is an entry.
        yield from (it for at, it in enumerate(entries) if at or not _heads_names(it["name"]))


def _heads_names(cell: str) -> bool:
    return name_key(cell) in _NAMES


def _entries(path: Path, table: Table, name: str) -> Iterator[dict[str, Any]]:
    descriptions, examples = (_columns(table, kind) for kind in ("description", "example"))
    for line in table.lines:
        if line.problem:
            raise UsageError(
                f"{path}, {line.place}: {line.problem}. Put a cell that has a comma in quotes."
            )
        if all(map(is_blank, line.cells)):
            continue
        cells = {column: cell_text(cell) for column, cell in table.fields(line).items()}
        if is_blank(cells.get(name)):
            raise UsageError(f"{path}, {line.place}: it has no name.")
        yield {
            "name": cells[name],
            "description": [cells[column] for column in descriptions],
            "examples": "\n".join(cells[column] for column in examples),
        }


def _columns(table: Table, kind: str) -> list[str]:
    """Such as "Example 1", "Example phrases" and "Exmaples"."""
    return [
        column
        for column in table.columns
        if kind in name_key(column) or almost_alike(name_key(column).removesuffix("s"), kind)
    ]
