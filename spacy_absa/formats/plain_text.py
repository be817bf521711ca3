"""Plain text: one text a line, blank lines included."""

from collections.abc import Iterator
from pathlib import Path

from .files import read_lines
from .record import Row


def read(path: Path) -> Iterator[Row]:
    for number, line in read_lines(path):
        yield Row(f"line {number}", {"text": line})
