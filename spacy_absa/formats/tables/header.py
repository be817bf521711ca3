"""Finding the header of a table that a person laid out."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from statistics import median_high

from ...data.record import ABOUT_THE_FILE, Note
from . import survey_header
from .cells import (
    SAMPLE_ROWS,
    Line,
    NamesText,
    Table,
    cell_text,
    column_names,
    is_blank,
    is_value,
    value_columns,
)
from .names import is_question, is_usual_name

_TITLE_ROWS = 20
_SENTENCE_ENDS = (".", "!", "。")


def split_header(lines: Iterator[Line], names_text: NamesText, stated: Sequence[int] = ()) -> Table:
    """`stated` is the number of the header's first row, and perhaps of its last; 0 is none."""
    head = list(islice(lines, SAMPLE_ROWS + max(stated, default=0)))
    start = table_start(head, names_text, stated)
    if start is None:
        return Table([], iter(()))
    first, below = head[start], head[start + 1 :]
    is_header = stated[0] > 0 if stated else _is_header(first, below, names_text)
    said = []
    wordings: list[str]
    if not stated and any(map(_filled, head[:start])):
        said.append(f"The table starts at {first.place}. What is above is not read.")
    if is_header is False:
        end, header, wordings = 0 if stated else start, [""] * len(first.cells), []
        said += [] if stated else [f"The table has no header: {first.place} was read as data."]
    else:
        end = stated[1] if stated[1:] else start + 1 + survey_header.more_rows(first, below)
        header, wordings = survey_header.merge(head[start:end])
        if end > start + 1 and not stated[1:]:
            said.append(f"Took rows {start + 1}-{end} for the header.")
        elif is_header is None or (not stated and _may_be_a_text(first)):
            said.append(f"Took {first.place} for the header.")
    advice = "If that is wrong, name the header's row (analyze --header-row; 0 for none)."
    notes = [Note(ABOUT_THE_FILE, " ".join([*said, advice]))] if said else []
    columns, unnamed = column_names(header)
    rows = _without_empty_end(chain(head[end:], lines))
    worded = {name: wording for name, wording in zip(columns, wordings, strict=False) if wording}
    return Table(columns, rows, notes, unnamed, worded)


def table_start(head: list[Line], names_text: NamesText, stated: Sequence[int] = ()) -> int | None:
    """The index of the header, or of the first row of a table without one."""
    filled = {index: cells for index, line in enumerate(head) if (cells := _filled(line))}
    if stated and stated[0]:
        return stated[0] - 1 if stated[0] - 1 in filled else None
    if stated or not filled:
        return next(iter(filled), None)
    usual = median_high(map(len, filled.values()))
    last_column = median_high(cells[-1] for cells in filled.values())
    top = list(filled)[:_TITLE_ROWS]
    if under_details := _under_details(head, top, names_text):
        return under_details
    named = [index for index in top if is_named(head[index], names_text)]
    # A title such as "Reviews, March" only looks like two column names.
    named = [index for index in named if not is_spaced(head[index])] or named
    lone = [index for index in named if len(filled[index]) == 1]
    for index in named:
        above = [len(filled[earlier]) for earlier in top if earlier < index]
        in_one_column = usual == 1 and lone and lone[0] < index
        if index not in lone and not in_one_column and _ends_titles(head, index, above):
            return index
    # Titles and export details fill fewer cells than the rows of the table.
    full = next((index for index in top if len(filled[index]) >= usual), top[0])
    if usual > 2 and _heads_values(head[full], head[full + 1 :]) and not _is_lower(head, full):
        return full
    wide = (at for at in top if 2 * len(filled[at]) > usual or filled[at][-1] >= last_column)
    first = next(wide, top[0])
    if _is_header(head[first], head[first + 1 :], names_text) and not is_spaced(head[first]):
        return first
    # Further down, a name is more likely an answer.
    under_title = lone and lone[0] in top[:3] and (lone[0] in top[:2] or lone[0] - 1 not in filled)
    return lone[0] if under_title else first


def _under_details(head: list[Line], top: list[int], names_text: NamesText) -> int | None:
    """The header below a block of keys and values, such as `Exported | 1 March`."""

    def is_name(cell: str) -> bool:
        return not cell.endswith(":") and (names_text(cell) or is_usual_name(cell))

    rows = [_texts(head[index]) for index in top]
    has_texts = any(map(names_text, rows[0])) and not rows[0][0].endswith(":")
    if has_texts or all(is_name(cell) or cell.endswith("?") for cell in rows[0]):
        return None
    for count, (index, cells) in enumerate(zip(top, rows, strict=True)):
        if is_value(cells[0]) or any(cell.endswith(_SENTENCE_ENDS) for cell in cells):
            break
        details, line, below = rows[:count], head[index], head[index + 1 :]
        if sum(len(row) == 2 for row in details) > 1 and not any(map(is_value, cells)):
            values = value_columns(below)
            heads = [
                is_name(cell) or cell.endswith("?") or column in values
                for column, cell in zip(_filled(line), cells, strict=True)
            ]
            apart = top[count - 1] < index - 1
            is_header = any(map(is_name, cells)) and (apart or (len(cells) > 1 and all(heads)))
            if is_header and _are_details(details, cells, [*filter(None, map(_texts, below))]):
                return index
        if len(cells) > 2:
            break
    return None


def _are_details(above: list[list[str]], header: list[str], below: list[list[str]]) -> bool:
    """Rows that are as wordy as those below may be reviews, and a cell that recurs is no name."""

    def words(rows: list[list[str]]) -> int:
        return median_high(max(len(cell.split()) for cell in row) for row in rows)

    recurs = any(row[0] == header[0] for row in [*above, *below])
    return bool(below) and not recurs and words(above) < words(below)


def _ends_titles(head: list[Line], index: int, above: list[int]) -> bool:
    """Whether a row with a name in it starts the table, and is not an answer such as "Feedback"."""
    line, width = head[index], len(_filled(head[index]))
    if _is_lower(head, index):
        return False
    if not above or (max(above) <= 2 and _heads_values(line, head[index + 1 :])):
        return True
    if not _filled(head[index - 1]):
        return not any(map(is_value, line.cells)) or max(above) < width
    return max(above) < width and not is_value(line.cells[0])


def _is_lower(head: list[Line], index: int) -> bool:
    """Whether it is the lower row of a header, which leaves the first columns to the upper."""
    upper = _filled(head[index - 1]) if index else []
    return len(upper) > 2 and upper[0] < _filled(head[index])[0]


def _is_header(line: Line, below: list[Line], names_text: NamesText) -> bool | None:
    """None if it only may be. A header that is analysed does less harm than a lost review."""
    cells = _texts(line)
    if is_named(line, names_text) or _heads_values(line, below):
        return True
    if any(map(is_value, cells)):
        return False
    if any(is_question(cell) or is_usual_name(cell) for cell in cells):
        return True
    most_words = 2 if len(line.cells) > 1 else 1
    if any(len(cell.split()) > most_words or cell.endswith(_SENTENCE_ENDS) for cell in cells):
        return False
    return None


def _may_be_a_text(line: Line) -> bool:
    return len(line.cells) == 1 and is_question(cell_text(line.cells[0]))


def _heads_values(line: Line, below: list[Line]) -> bool:
    """Whether it has words above the columns of numbers and dates."""
    columns = value_columns(below)
    cells = [line.cells[index] for index in _filled(line) if index in columns]
    return 2 * sum(map(is_value, cells)) < len(cells)


def is_spaced(line: Line) -> bool:
    """Whether a space follows each separator, as in a sentence."""
    return len(line.cells) > 1 and all(cell_text(cell).startswith(" ") for cell in line.cells[1:])


def is_named(line: Line, names_text: NamesText) -> bool:
    return any(isinstance(cell, str) and names_text(cell) for cell in line.cells)


def _filled(line: Line) -> list[int]:
    return [index for index, cell in enumerate(line.cells) if not is_blank(cell)]


def _texts(line: Line) -> list[str]:
    return [cell_text(line.cells[index]).strip() for index in _filled(line)]


def _without_empty_end(lines: Iterable[Line]) -> Iterator[Line]:
    """Spreadsheets save empty rows below a table. A lone `""` was written on purpose."""
    held, first_place = 0, ""
    for line in lines:
        if not all(map(is_blank, line.cells)) or line.problem or line.cells == [""]:
            if held:
                yield from (Line(first_place, []) for _ in range(held))
            yield line
            held = 0
        else:
            first_place = first_place if held else line.place
            held += 1
