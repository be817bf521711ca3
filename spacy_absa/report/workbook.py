"""The report's tables as a workbook."""

from pathlib import Path

from ..errors import UsageError
from ..formats.limits import MAX_ROWS
from ..formats.tables.workbook_writing import write_sheets
from ..insights.summary import Summary
from ..insights.tables import all_tables

_DECIMALS = 3


def write_workbook(summary: Summary, path: Path) -> None:
    sheets = {}
    for title, table in all_tables(summary).items():
        if len(table) >= MAX_ROWS:
            raise UsageError(f"The table “{title}” has more rows than a sheet holds.")
        cells = table.round(_DECIMALS).astype(object)
        sheets[title] = list(table.columns), cells.where(cells.notna(), None).to_numpy().tolist()
    with path.open("wb") as stream:
        write_sheets(sheets, stream, path.parent)
