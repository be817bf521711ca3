"""CSV and TSV, as Excel and people save them."""

import codecs
import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, count, islice
from pathlib import Path
from typing import Any, BinaryIO

from ...errors import UsageError
from ..limits import MAX_ROW_CHARACTERS
from ..lines import any_encoding, decoded_lines, encoding_notes, mend, text_blocks
from .cells import SAMPLE_ROWS, Line, NamesText, Table, cell_text, is_blank, is_value, value_columns
from .dialect import ONE_COLUMN, Dialect, detect, has_backslashed_quotes
from .formulas import escape
from .header import is_spaced, split_header
from .options import ReadOptions

_UNCLOSED = "a quote opens a cell and does not close it"


def read(path: Path, names_text: NamesText, options: ReadOptions) -> Table:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_CHARACTERS))
    encoding = options.encoding or any_encoding(path)
    lines = decoded_lines(path, encoding)
    head = list(islice(lines, SAMPLE_ROWS + max(options.header_rows, default=0)))
    # Excel's own hint, on a line above the table.
    hint = re.fullmatch(r'"?sep=([^"\r\n])"?\W*', head[0], re.IGNORECASE) if head else None
    head = head[1:] if hint else head
    separator = options.separator or (hint[1] if hint else None)
    dialect = detect(head, names_text, options.header_rows, separator)
    blocks = text_blocks(path, encoding) if path.is_file() else head
    dialect = replace(dialect, backslashed=has_backslashed_quotes(blocks, dialect.separator))
    rows = _rows(path, chain(head, lines), dialect, encoding, first_line=2 if hint else 1)
    table = split_header(rows, names_text, options.header_rows)
    table.notes[:0] = [] if options.encoding else encoding_notes(encoding)
    table.lines = _checked(table.lines, len(table.columns))
    return table


def write(rows: Iterable[list[Any]], stream: BinaryIO, separator: str) -> None:
    """Without the byte order mark, Excel would not take the file for UTF-8."""
    writer = csv.writer(codecs.getwriter("utf-8-sig")(stream), delimiter=separator)
    writer.writerows([escape(cell_text(cell)) for cell in row] for row in rows)


def _checked(lines: Iterator[Line], width: int) -> Iterator[Line]:
    """Some programs leave out the empty cells at a row's end. Other misfits have shifted."""
    head = list(islice(lines, SAMPLE_ROWS))
    values = value_columns([line for line in head if len(line.cells) == width])
    for line in chain(head, lines):
        if (size := len(line.cells)) != width:
            words = {index for index, cell in enumerate(line.cells) if _is_words(cell)}
            if words & values if size < width else not all(map(is_blank, line.cells[width:])):
                cells = "1 cell" if size == 1 else f"{size} cells"
                line.problem = line.problem or f"it has {cells}, and the table has {width} columns"
            else:
                line.cells += [""] * (width - size)
        yield line


def _rows(
    path: Path, lines: Iterator[str], dialect: Dialect, encoding: str, first_line: int
) -> Iterator[Line]:
    taken: list[str] = []
    problems: list[str] = []

    def feed() -> Iterator[str]:
        for line in lines:
            if not line.isascii():
                line, problem = mend(line, encoding)
                problems.extend([problem] if problem else [])
            taken.append(line)
            yield line

    reader = dialect.rows(feed(), strict=True)
    line, last_end = first_line, ""
    for row in count(1):
        # A spreadsheet shows the row, and an editor the line.
        place = f"row {row}" if line == row else f"row {row} (line {line})"
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            if len(taken) > 1:
                raise UsageError(f"{path}, line {line}: {_UNCLOSED}.") from None
            # Quotes that pair up are part of the text, as in `"Best" pizza in town`.
            cells = taken[0].rstrip("\r\n").split(dialect.separator)
            problems += [_UNCLOSED] * (taken[0].count('"') % 2)
        if len(taken) > 1 and _swallowed_rows(cells, taken, dialect):
            raise UsageError(
                f"{path}, line {line}: a quote opens a cell that runs to line "
                f"{line + len(taken) - 1}, over what look like rows. Remove the quote or, if "
                "that is one cell, save the table as .xlsx."
                + " --delimiter , trusts every quote."
                * (dialect.separator == ONE_COLUMN)
            )
        # A script on Windows often ends its rows with \r\r\n.
        if (last_end, taken[0]) != ("\r", "\r\n"):
            yield Line(place, cells, problems[0] if problems else None)
        last_end = taken[-1][-1:]
        line += len(taken)
        taken.clear()
        problems.clear()


def _swallowed_rows(cells: list[str], lines: list[str], dialect: Dialect) -> bool:
    """Whether a row's lines are rows themselves, which two stray quotes have joined."""
    width = len(cells)
    if dialect.separator == ONE_COLUMN:
        return _swallowed_texts(lines, dialect)
    if width < 2 or lines[-1].count(dialect.separator) < width - 1:
        return False
    rows = [line.rstrip("\r\n").split(dialect.separator) for line in lines if line.strip()]
    opened = next((at for at, cell in enumerate(cells) if "\n" in cell or "\r" in cell), 0)
    values = [index for index, cell in enumerate(cells) if index != opened and is_value(cell)]
    if not values:
        # One comma between two words is too common in a text to go by.
        return (dialect.separator != "," or len(rows) + width > 4) and all(
            len(row) == width
            and row[opened]
            and row[-1]
            and is_spaced(Line("", row)) <= dialect.spaced
            for row in rows
        )
    del rows[0][opened + 1 : opened + 1 + max(0, len(rows[0]) - width)]
    fitting = [
        row
        for row in rows
        if opened < len(row) <= width
        and not any(_is_words(row[at]) for at in values if at < len(row))
    ]
    # A column of numbers marks rows, even if other cells are empty or left out.
    alike = max(sum(is_value(row[at]) for row in fitting if at < len(row)) for at in values)
    return 3 * alike > 2 * len(rows)


def _swallowed_texts(lines: list[str], dialect: Dialect) -> bool:
    """With no other column to go by, the rest of the file has to tell."""
    # Excel ends a row with \r\n, and a line inside a cell with \n.
    by_excel = lines[-1].endswith("\r\n") and not lines[0].endswith("\r\n")
    if dialect.well_quoted or dialect.backslashed or by_excel or any('""' in x for x in lines):
        return False
    return dialect.well_quoted is False


def _is_words(cell: str) -> bool:
    return not (is_blank(cell) or is_value(cell))
