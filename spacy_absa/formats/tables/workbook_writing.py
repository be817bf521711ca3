"""Writing an Excel workbook."""

import io
import tempfile
import traceback
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

from .cells import cell_text
from .formulas import escape, looks_like_formula

# Ends the name of a column that holds what did not fit in the one before it.
CONTINUED = " (continued)"

# Excel counts in UTF-16, in which a character takes one unit or two.
_MAX_UNITS = 32_767
_PIECE = _MAX_UNITS // 2
_MAX_DIGITS = 15
# A fixed date lets a rerun give the same bytes.
_CREATED = datetime(2000, 1, 1)
_WIDTHS = {"text": 60, "sentence": 50, "target": 20, "aspect": 18, "opinion_words": 24}


def write(
    columns: list[str], rows: Iterable[list[Any]], stream: BinaryIO, folder: Path | None
) -> None:
    write_sheets({"opinions": (columns, rows)}, stream, folder)


def write_sheets(
    sheets: Mapping[str, tuple[list[str], Iterable[list[Any]]]],
    stream: BinaryIO,
    folder: Path | None,
) -> None:
    """Each sheet's rows are gone through twice. `folder` takes the temporary files."""
    import xlsxwriter

    # XlsxWriter leaves its archive open when a write fails, and that must not fail once more.
    packed = io.BytesIO()
    with tempfile.TemporaryDirectory(dir=folder, ignore_cleanup_errors=True) as scratch:
        options = {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}
        book = xlsxwriter.Workbook(packed, options)
        book.set_properties({"created": _CREATED})
        for title, (columns, rows) in sheets.items():
            _add_sheet(book, title, columns, rows)
        try:
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            (cause,) = error.args
            traceback.clear_frames(cause.__traceback__)
            raise cause from None
    stream.write(packed.getbuffer())


def _add_sheet(book: Any, title: str, columns: list[str], rows: Iterable[list[Any]]) -> None:
    counts = [1] * len(columns)
    for row in rows:
        counts = [max(count, len(_pieces(cell))) for count, cell in zip(counts, row, strict=True)]
    header = [
        name + (CONTINUED if part else "")
        for name, count in zip(columns, counts, strict=True)
        for part in range(count)
    ]
    sheet = book.add_worksheet(title)
    # The prefix keeps a cell text even after it has been edited.
    bold, text = book.add_format({"bold": True}), book.add_format({"quote_prefix": True})
    sheet.set_row(0, None, bold)
    sheet.freeze_panes(1, 0)
    for index, name in enumerate(header):
        sheet.set_column(index, index, _WIDTHS.get(name, max(len(name) + 3, 11)))
    spread = chain([map(_stored, header)], (_spread(row, counts) for row in rows))
    for number, cells in enumerate(spread):
        for index, cell in enumerate(cells):
            if isinstance(cell, str):
                risky = looks_like_formula(cell) or cell.isdigit()
                sheet.write_string(number, index, cell, text if risky else None)
            elif cell is not None:
                sheet.write(number, index, cell)
    sheet.autofilter(0, 0, number, len(header) - 1)


def _stored(cell: Any) -> Any:
    if cell is None or cell == "":
        return None
    is_short_number = isinstance(cell, int | float) and abs(cell) < 10**_MAX_DIGITS
    if is_short_number and float(f"{cell:.{_MAX_DIGITS + 1}g}") == cell:
        return cell
    text = cell_text(cell)
    # A string cell needs no escape, but a text that looks escaped has to read back as it was.
    return escape(text) if text.startswith("'") else text


def _pieces(cell: Any) -> list[Any]:
    cell = _stored(cell)
    if isinstance(cell, str) and len(cell.encode("utf-16-le")) > 2 * _MAX_UNITS:
        return [cell[start : start + _PIECE] for start in range(0, len(cell), _PIECE)]
    return [cell]


def _spread(row: list[Any], counts: list[int]) -> Iterator[Any]:
    for cell, count in zip(row, counts, strict=True):
        pieces = _pieces(cell)
        yield from pieces + [None] * (count - len(pieces))
