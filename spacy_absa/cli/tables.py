"""Plain tables for standard output."""

from collections.abc import Sequence


def table(rows: Sequence[Sequence[str]]) -> str:
    """The first column stands to the left, and the figures to the right."""
    names, *columns = zip(*rows, strict=True)
    name_width = max(map(len, names)) + 1
    widths = [max(7, *(len(cell) + 2 for cell in column)) for column in columns]
    return "\n".join(
        name.ljust(name_width) + "".join(map(str.rjust, cells, widths)) for name, *cells in rows
    )
