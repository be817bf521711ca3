"""How the cells of a CSV file are separated and quoted.

The usual detectors cut a single column of reviews at the commas of its sentences. Here the
separator is the one that gives a header which the rows below it fit.
"""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from .cells import SAMPLE_ROWS, Line, NamesText, is_blank, value_columns
from .header import is_named, is_spaced, table_start

# A tie goes to the one that is rarer in texts.
_SEPARATORS = "\t;|,"
# No text holds the "unit separator", so nothing is split.
ONE_COLUMN = "\x1f"


@dataclass(frozen=True)
class Dialect:
    separator: str
    # A space follows each separator.
    spaced: bool = False
    # A quote inside a cell is written \" and not "".
    backslashed: bool = False
    # In one column, whether a quote that spans lines is to be trusted. None: it depends.
    well_quoted: bool | None = True

    def rows(self, lines: Iterable[str], strict: bool = False) -> Iterator[list[str]]:
        return csv.reader(
            map(self._keep_other_backslashes, lines) if self.backslashed else lines,
            delimiter=self.separator,
            skipinitialspace=self.spaced,
            escapechar="\\" if self.backslashed else None,
            strict=strict,
        )

    def _keep_other_backslashes(self, line: str) -> str:
        escapes = ('\\"', "\\\\", "\\" + self.separator)
        return re.sub(r"\\.?", lambda found: "\\" * (found[0] not in escapes) + found[0], line)


def detect(
    head: list[str], names_text: NamesText, header_rows: Sequence[int], separator: str | None
) -> Dialect:
    fits = {}
    for each in separator or _SEPARATORS:
        rows = [Line("", cells) for cells in Dialect(each).rows(head)]
        start = table_start(rows, names_text, header_rows)
        if start is not None and len(rows[start].cells) > 1:
            dialect = Dialect(each, is_spaced(rows[start]))
            if fit := _fit(dialect, head, start, is_named(rows[start], names_text)):
                fits[dialect] = fit
    if fits or separator:
        return max(fits, key=fits.__getitem__, default=Dialect(separator or ONE_COLUMN))
    return Dialect(ONE_COLUMN, well_quoted=_is_well_quoted(head))


def has_backslashed_quotes(blocks: Iterable[str], separator: str) -> bool:
    """Where quotes are doubled, only a quote or the cell's end can follow `\\"`."""
    pattern = re.compile(rf'\\"[^"\r\n{re.escape(separator)}]')
    return any("\\" in block and pattern.search(block) for block in blocks)


def _is_well_quoted(head: list[str]) -> bool | None:
    """Whether one column has quotes where a CSV writer puts them. None if no line tells."""
    reader, start, lines = csv.reader(head, delimiter=ONE_COLUMN), 0, []
    for _ in reader:
        lines += [head[start].rstrip("\r\n")] if reader.line_num == start + 1 else []
        start = reader.line_num
    # The sample may end inside a cell.
    lines = lines[:-1] if len(head) >= SAMPLE_ROWS else lines
    bare = [line for line in lines if not re.fullmatch(r'"([^"]|"")*+"', line)]
    if any('"' in line for line in bare):
        return False
    if len(bare) < len(lines):
        return True
    return False if any("," in line for line in bare) else None


def _fit(dialect: Dialect, head: list[str], start: int, named: bool) -> tuple[float, ...] | None:
    """How well the rows fit the one at `start`, or None if they are sentences and no table."""
    rows = [Line("", cells) for cells in dialect.rows(head)]
    width = max((len(row.cells) for row in rows[start : start + 1]), default=0)
    table = [row for row in rows[start:] if not all(map(is_blank, row.cells))]
    titles = sum(not all(map(is_blank, row.cells)) for row in rows[:start])
    cut = [row for row in table if 1 < len(row.cells) <= width and not (titles and is_spaced(row))]
    whole = sum(len(row.cells) == width for row in cut)
    if dialect.spaced:
        is_table = 2 * whole > len(table) and (named or bool(value_columns(table[1:])))
    else:
        is_table = named or (2 * len(cut) > len(table) and len(cut) > min(titles, 1))
    if not is_table:
        return None
    return named and not dialect.spaced, len(cut) / (titles + len(table)), whole, width
